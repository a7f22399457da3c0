/* Tensors as PHP's nested lists and strings. */
#include "base/bytes.h"
#include "base/view.h"
#include "extension.h"

void sbi_php_list(zval *out, const int64_t *integers, int64_t count) {
    array_init_size(out, (uint32_t)count);
    for (int64_t i = 0; i < count; i++) {
        add_next_index_long(out, integers[i]);
    }
}

/* Running out of PHP's memory would end the request, where an exception need not. */
static sb_status check_room(const sb_tensor *tensor, double bytes) {
    const double room =
        PG(memory_limit) > 0 ? (double)PG(memory_limit) - (double)zend_memory_usage(false) : 0x1p34;
    return bytes <= room
               ? SB_OK
               : SBI_FAIL(SB_ERROR_MEMORY,
                          "a tensor of shape %s needs %.0f bytes of PHP's memory, but "
                          "only %.0f are left (see memory_limit)",
                          sbi_shape_text(sb_tensor_ndim(tensor), sb_tensor_shape(tensor)).text,
                          bytes, room);
}

/* PHP gives a list room for a power of two of elements, and for at least 8. With its header, that
 * takes a block a quarter larger, or one more page. */
static double array_bytes(int ndim, const int64_t *shape) {
    double lists = 1, bytes = 0;
    for (int axis = 0; axis < ndim; lists *= (double)shape[axis++]) {
        double room = 8;
        while (room < (double)shape[axis]) {
            room *= 2;
        }
        room *= sizeof(zval);
        bytes += lists * (sizeof(HashTable) + room + (room < 4096 ? room / 4 : 4096));
    }
    return bytes + lists * sizeof(double);
}

typedef union number {
    double real;
    int64_t integer;
} number;

static void build(zval *out, sb_dtype dtype, int ndim, const int64_t *shape, const number **next) {
    if (ndim > 0) {
        array_init_size(out, (uint32_t)shape[0]);
        for (int64_t i = 0; i < shape[0]; i++) {
            zval item;
            build(&item, dtype, ndim - 1, shape + 1, next);
            zend_hash_next_index_insert_new(Z_ARR_P(out), &item);
        }
        return;
    }
    const number *value = (*next)++;
    if (sbi_dtype_is_float(dtype)) {
        ZVAL_DOUBLE(out, value->real);
    } else if (dtype == SB_BOOL) {
        ZVAL_BOOL(out, value->integer);
    } else if (dtype == SB_UINT64 && value->integer < 0) {
        ZVAL_DOUBLE(out, (double)(uint64_t)value->integer); /* as PHP's own integers overflow */
    } else {
        ZVAL_LONG(out, value->integer);
    }
}

sb_status sbi_php_to_array(sb_context *context, zval *out, const sb_tensor *tensor) {
    const sb_dtype dtype = sb_tensor_dtype(tensor);
    const int ndim = MAX(1, sb_tensor_ndim(tensor));
    const int64_t one = 1, *shape = sb_tensor_ndim(tensor) ? sb_tensor_shape(tensor) : &one;
    SBI_TRY(check_room(tensor, array_bytes(ndim, shape)));
    const size_t bytes = (size_t)sb_tensor_count(tensor) * sizeof(number);
    number *numbers = emalloc(bytes);
    sb_tensor *placed = NULL, *wide = NULL;
    sb_status status = sb_to_device(context, &placed, tensor);
    if (status == SB_OK) {
        status = sb_cast(context, &wide, placed, sbi_dtype_is_float(dtype) ? SB_FLOAT64 : SB_INT64);
    }
    if (status == SB_OK) {
        status = sb_tensor_read(context, wide, numbers, bytes);
    }
    sb_tensor_release(placed);
    sb_tensor_release(wide);
    if (status == SB_OK) {
        build(out, dtype, ndim, shape, &(const number *){numbers});
    }
    efree(numbers);
    return status;
}

sb_status sbi_php_to_bytes(sb_context *context, zval *out, const sb_tensor *tensor) {
    const size_t size = sb_dtype_size(sb_tensor_dtype(tensor));
    const int64_t count = sb_tensor_count(tensor);
    SBI_TRY(check_room(tensor, (double)count * (double)size));
    ZVAL_NEW_STR(out, zend_string_alloc((size_t)count * size, false));
    Z_STRVAL_P(out)[Z_STRLEN_P(out)] = '\0';
    SBI_TRY(sb_tensor_read(context, tensor, Z_STRVAL_P(out), Z_STRLEN_P(out)));
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
        sbi_reverse_bytes((uint8_t *)Z_STRVAL_P(out), count, size);
    }
    return SB_OK;
}
