/* SameBits\Tensor, apart from its operations. */
#include <inttypes.h>

#include "base/bytes.h"
#include "base/view.h"
#include "methods.h"

METHOD(Tensor, __construct) {
    PARSE("");
}

METHOD(Tensor, fromArray) {
    zval *values;
    zend_string *type = NULL;
    PARSE("a|S", &values, &type);
    sb_context *context;
    sb_dtype dtype = SB_FLOAT32;
    SBI_PHP_TRY(sbi_php_context(&context));
    SBI_PHP_TRY(type ? sbi_php_dtype(type, &dtype) : SB_OK);
    SBI_PHP_TRY(
        sbi_php_operand(context, sbi_php_new_tensor(return_value), "values", values, &dtype));
}

static sb_status check_bytes(const zend_string *bytes, sb_dtype dtype, int ndim,
                             const int64_t *shape) {
    uint64_t needed = sb_dtype_size(dtype);
    bool is_sound = true;
    for (int axis = 0; axis < ndim; axis++) {
        is_sound &=
            shape[axis] >= 0 && !__builtin_mul_overflow(needed, (uint64_t)shape[axis], &needed);
    }
    if (!is_sound) {
        return SBI_FAIL(SB_ERROR_VALUE, "the shape %s is negative or too large",
                        sbi_shape_text(ndim, shape).text);
    }
    if (needed != ZSTR_LEN(bytes)) {
        return SBI_FAIL(SB_ERROR_VALUE, "there are %zu bytes, but %s of shape %s takes %" PRIu64,
                        ZSTR_LEN(bytes), sb_dtype_name(dtype), sbi_shape_text(ndim, shape).text,
                        needed);
    }
    for (size_t i = 0; dtype == SB_BOOL && i < needed; i++) {
        if ((uint8_t)ZSTR_VAL(bytes)[i] > 1) {
            return SBI_FAIL(SB_ERROR_VALUE, "byte %zu is neither 0 nor 1, as a bool must be", i);
        }
    }
    return SB_OK;
}

METHOD(Tensor, fromBytes) {
    zend_string *bytes, *type = NULL;
    HashTable *sizes;
    PARSE("Sh|S", &bytes, &sizes, &type);
    sb_context *context;
    sb_dtype dtype = SB_FLOAT32;
    int64_t shape[SB_MAX_DIMS];
    const int ndim = (int)zend_hash_num_elements(sizes);
    SBI_PHP_TRY(sbi_php_context(&context));
    SBI_PHP_TRY(type ? sbi_php_dtype(type, &dtype) : SB_OK);
    SBI_PHP_TRY(sbi_php_integers("shape", sizes, shape, SB_MAX_DIMS));
    SBI_PHP_TRY(check_bytes(bytes, dtype, ndim, shape));
    char *swapped = NULL;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
        swapped = estrndup(ZSTR_VAL(bytes), ZSTR_LEN(bytes));
        sbi_reverse_bytes((uint8_t *)swapped, (int64_t)(ZSTR_LEN(bytes) / sb_dtype_size(dtype)),
                          sb_dtype_size(dtype));
    }
    sbi_php_check(sb_tensor_create(context, sbi_php_new_tensor(return_value), dtype, ndim, shape,
                                   swapped ? swapped : ZSTR_VAL(bytes)));
    if (swapped) {
        efree(swapped);
    }
}

METHOD(Tensor, load) {
    zend_string *path;
    PARSE("P", &path);
    sb_context *context;
    char absolute[MAXPATHLEN];
    SBI_PHP_TRY(sbi_php_context(&context));
    SBI_PHP_TRY(sbi_php_absolute(ZSTR_VAL(path), absolute));
    SBI_PHP_TRY(sbi_php_allow(absolute));
    SBI_PHP_TRY(sb_load(context, sbi_php_new_tensor(return_value), absolute));
}

METHOD(Tensor, save) {
    zend_string *path;
    PARSE("P", &path);
    SBI_PHP_ENTER(sb_tensor, tensor);
    char absolute[MAXPATHLEN];
    SBI_PHP_TRY(sbi_php_absolute(ZSTR_VAL(path), absolute));
    SBI_PHP_TRY(sbi_php_allow(absolute));
    SBI_PHP_TRY(sb_save(context, tensor, absolute));
}

METHOD(Tensor, toArray) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    SBI_PHP_TRY(sbi_php_to_array(context, return_value, tensor));
}

METHOD(Tensor, toBytes) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    SBI_PHP_TRY(sbi_php_to_bytes(context, return_value, tensor));
}

METHOD(Tensor, item) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    if (sb_tensor_count(tensor) != 1) {
        SBI_PHP_TRY(SBI_FAIL(SB_ERROR_VALUE, "the tensor has shape %s, but must have one element",
                             sbi_shape_text(sb_tensor_ndim(tensor), sb_tensor_shape(tensor)).text));
    }
    zval list;
    SBI_PHP_TRY(sbi_php_to_array(context, &list, tensor));
    const zval *item = &list;
    while (Z_TYPE_P(item) == IS_ARRAY) {
        item = zend_hash_index_find(Z_ARR_P(item), 0);
    }
    RETVAL_COPY_VALUE(item);
    zval_ptr_dtor(&list);
}

METHOD(Tensor, toDevice) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    SBI_PHP_TRY(sb_to_device(context, sbi_php_new_tensor(return_value), tensor));
}

METHOD(Tensor, shape) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    sbi_php_list(return_value, sb_tensor_shape(tensor), sb_tensor_ndim(tensor));
}

METHOD(Tensor, dtype) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    RETURN_STRING(sb_dtype_name(sb_tensor_dtype(tensor)));
}

METHOD(Tensor, device) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    RETURN_STRING(sb_tensor_device(tensor));
}

METHOD(Tensor, digest) {
    PARSE("");
    SBI_PHP_ENTER(sb_tensor, tensor);
    char digest[SB_DIGEST_SIZE];
    SBI_PHP_TRY(sb_digest(context, tensor, digest));
    RETURN_STRING(digest);
}
