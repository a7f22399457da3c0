/* PHP's numbers and nested lists as tensors, integers and texts. */
#include <inttypes.h>

#include "base/fpmode.h"
#include "cpu/cpu.h"
#include "extension.h"
#include "tensor/transfer.h"

/* A walk over nested lists, in C order. */
typedef struct walk {
    const char *name;
    int ndim;
    int64_t shape[SB_MAX_DIMS], at[SB_MAX_DIMS];
    const HashTable *lists[SB_MAX_DIMS]; /* those that the walk is inside */
    sb_dtype dtype;
    void *next; /* float32, float64 or int64; NULL on a walk that only widens `dtype` */
} walk;

static const zval *plain(const zval *value) {
    return Z_ISREF_P(value) ? Z_REFVAL_P(value) : value;
}

/* Puts the place, such as values[2][0], before the message. */
static sb_status locate(const walk *w, int depth, sb_status status) {
    char place[SB_MAX_DIMS * 22 + 1] = "";
    for (int axis = 0, used = 0; axis < depth; axis++) {
        used += snprintf(place + used, sizeof place - (size_t)used, "[%" PRId64 "]", w->at[axis]);
    }
    return SBI_FAIL(status, "%.100s%s %s", w->name, place, sb_last_error());
}

#define REFUSE(status, ...) locate(w, depth, SBI_FAIL(status, __VA_ARGS__))

static sb_status check_cycle(const walk *w, int depth, const zval *value) {
    for (int axis = 0; axis < depth && Z_TYPE_P(value) == IS_ARRAY; axis++) {
        if (w->lists[axis] == Z_ARR_P(value)) {
            return REFUSE(SB_ERROR_VALUE, "refers to an array that holds it");
        }
    }
    return SB_OK;
}

static sb_status enter(walk *w, int depth, const zval *value) {
    SBI_TRY(check_cycle(w, depth, value));
    if (depth == SB_MAX_DIMS) {
        return SBI_FAIL(SB_ERROR_VALUE, "%.100s is nested too deep: a tensor has at most %d axes",
                        w->name, SB_MAX_DIMS);
    }
    if (zend_array_count(Z_ARR_P(value)) == 0) {
        return REFUSE(SB_ERROR_VALUE, "is empty");
    }
    if (!zend_array_is_list(Z_ARR_P(value))) {
        return REFUSE(SB_ERROR_VALUE,
                      "has keys, but must be a list: pass it through array_values()");
    }
    w->lists[depth] = Z_ARR_P(value);
    return SB_OK;
}

static sb_status find_shape(walk *w, const zval *value) {
    for (; Z_TYPE_P(value) == IS_ARRAY; value = plain(zend_hash_index_find(Z_ARR_P(value), 0))) {
        SBI_TRY(enter(w, w->ndim, value));
        w->at[w->ndim] = 0;
        w->shape[w->ndim++] = zend_array_count(Z_ARR_P(value));
    }
    return SB_OK;
}

static bool fits(sb_dtype dtype, int64_t integer) {
    const int bits = dtype == SB_BOOL ? 1 : 8 * (int)sb_dtype_size(dtype);
    if (sbi_dtype_is_signed(dtype)) {
        return integer >> (bits - 1) == 0 || integer >> (bits - 1) == -1;
    }
    return integer >= 0 && (bits == 64 || integer >> bits == 0);
}

static sb_status store(walk *w, bool is_integer, int64_t integer, double real) {
    const int depth = w->ndim;
    if (w->dtype == SB_FLOAT32) {
        *(float *)w->next = is_integer ? (float)integer : (float)real;
    } else if (sbi_dtype_is_float(w->dtype)) {
        *(double *)w->next = is_integer ? (double)integer : real;
    } else {
        const bool is_whole = real >= -0x1p63 && real < 0x1p63 && real == (double)(int64_t)real;
        *(int64_t *)w->next = is_integer ? integer : is_whole ? (int64_t)real : 0;
        if (!(is_integer || is_whole) || !fits(w->dtype, *(int64_t *)w->next)) {
            return REFUSE(SB_ERROR_TYPE, "is %.17g, which does not fit %s",
                          is_integer ? (double)integer : real, sb_dtype_name(w->dtype));
        }
    }
    w->next = (char *)w->next + (w->dtype == SB_FLOAT32 ? 4 : 8);
    return SB_OK;
}

static sb_status visit_number(walk *w, const zval *value) {
    const int depth = w->ndim;
    zend_long integer = 0;
    double real = 0;
    int type = Z_TYPE_P(value);
    switch (type) {
    case IS_DOUBLE: real = Z_DVAL_P(value); break;
    case IS_LONG: integer = Z_LVAL_P(value); break;
    case IS_FALSE:
    case IS_TRUE: integer = type == IS_TRUE; break;
    case IS_STRING:
        type = is_numeric_string(Z_STRVAL_P(value), Z_STRLEN_P(value), &integer, &real, false);
        if (!type) {
            return REFUSE(SB_ERROR_TYPE, "is a string that is no number");
        }
        break;
    case IS_ARRAY:
        SBI_TRY(check_cycle(w, depth, value));
        return REFUSE(SB_ERROR_VALUE, "is an array, but the first at its depth is a number: the "
                                      "array is ragged");
    default:
        return REFUSE(SB_ERROR_TYPE, "is %s, but must be a number", zend_zval_type_name(value));
    }
    if (w->next) {
        return store(w, type != IS_DOUBLE, integer, real);
    }
    w->dtype = type == IS_DOUBLE                        ? SB_FLOAT64
               : type == IS_LONG && w->dtype == SB_BOOL ? SB_INT64
                                                        : w->dtype;
    return SB_OK;
}

static sb_status visit(walk *w, int depth, const zval *value) {
    if (depth == w->ndim) {
        return visit_number(w, value);
    }
    if (Z_TYPE_P(value) != IS_ARRAY) {
        return REFUSE(SB_ERROR_VALUE,
                      "is %s, but the first at its depth is an array: the array is "
                      "ragged",
                      zend_zval_type_name(value));
    }
    SBI_TRY(enter(w, depth, value));
    if (zend_array_count(Z_ARR_P(value)) != w->shape[depth]) {
        return REFUSE(SB_ERROR_VALUE,
                      "has %" PRIu32 " elements, but the first at its depth has %" PRId64
                      ": the array is ragged",
                      zend_array_count(Z_ARR_P(value)), w->shape[depth]);
    }
    w->at[depth] = 0;
    const zval *item;
    ZEND_HASH_FOREACH_VAL(Z_ARR_P(value), item) {
        SBI_TRY(visit(w, depth + 1, plain(item)));
        w->at[depth]++;
    }
    ZEND_HASH_FOREACH_END();
    return SB_OK;
}

/* The memory comes before any walk, since lists that share their rows can stand for more numbers
 * than could ever be visited. */
static sb_status fill(const sbi_call *host, walk *w, sb_tensor **wide, const zval *value,
                      bool is_typed) {
    SBI_TRY(sbi_tensor_empty(host, wide, w->dtype == SB_FLOAT32 ? SB_FLOAT32 : SB_INT64, w->ndim,
                             w->shape));
    if (!is_typed) {
        SBI_TRY(visit(w, 0, value));
    }
    if (w->dtype != SB_FLOAT32 && sbi_dtype_is_float(w->dtype)) {
        (*wide)->view.dtype = SB_FLOAT64;
    }
    w->next = sb_tensor_data(*wide);
    const sbi_fpmode caller = sbi_fpmode_enter();
    const sb_status status = visit(w, 0, value);
    sbi_fpmode_leave(caller);
    return status;
}

sb_status sbi_php_operand(sb_context *context, sb_tensor **out, const char *name, const zval *value,
                          const sb_dtype *dtype) {
    value = plain(value);
    if (sbi_php_is_tensor(value)) {
        *out = sb_tensor_retain(sbi_php_handle(value));
        return *out ? SB_OK
                    : SBI_FAIL(SB_ERROR_VALUE, "%.100s is a Tensor that holds nothing", name);
    }
    walk w = {.name = name, .dtype = dtype ? *dtype : SB_BOOL};
    sbi_call call;
    SBI_TRY(find_shape(&w, value));
    SBI_TRY(sbi_call_begin(&call, context));
    const sbi_call host = sbi_call_on(&call, sbi_cpu_device());
    sb_tensor *wide = NULL, *placed = NULL;
    sb_status status = fill(&host, &w, &wide, value, dtype);
    if (status == SB_OK) {
        status = sb_to_device(context, &placed, wide);
    }
    *out = status == SB_OK && sb_tensor_dtype(placed) == w.dtype ? sb_tensor_retain(placed) : NULL;
    if (status == SB_OK && !*out) {
        status = sb_cast(context, out, placed, w.dtype);
    }
    sb_tensor_release(wide);
    sb_tensor_release(placed);
    return status;
}

sb_status sbi_php_dtype(const zend_string *name, sb_dtype *dtype) {
    for (int i = 0; i < SBI_DTYPES; i++) {
        const char *known = sb_dtype_name(*dtype = (sb_dtype)i);
        if (zend_string_equals_cstr(name, known, strlen(known))) {
            return SB_OK;
        }
    }
    return SBI_FAIL(SB_ERROR_VALUE,
                    "dtype is '%.40s', but must be a name such as float32, int64, uint8 or bool",
                    ZSTR_VAL(name));
}

sb_status sbi_php_check_item(const char *name, int64_t index, const zval *item, int type) {
    return Z_TYPE_P(item) == type
               ? SB_OK
               : SBI_FAIL(SB_ERROR_TYPE, "%s[%" PRId64 "] is %s, but must be %s", name, index,
                          zend_zval_type_name(item), type == IS_LONG ? "an int" : "a string");
}

sb_status sbi_php_integers(const char *name, const HashTable *list, int64_t *integers,
                           int64_t most) {
    if (zend_hash_num_elements(list) > most) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s has %" PRIu32 " numbers, but may have at most %" PRId64,
                        name, zend_hash_num_elements(list), most);
    }
    int64_t count = 0;
    const zval *item;
    ZEND_HASH_FOREACH_VAL((HashTable *)list, item) {
        SBI_TRY(sbi_php_check_item(name, count, plain(item), IS_LONG));
        integers[count++] = Z_LVAL_P(plain(item));
    }
    ZEND_HASH_FOREACH_END();
    return SB_OK;
}

sb_status sbi_php_texts(const char *name, const HashTable *list, sb_text *texts) {
    int64_t count = 0;
    const zval *item;
    ZEND_HASH_FOREACH_VAL((HashTable *)list, item) {
        SBI_TRY(sbi_php_check_item(name, count, plain(item), IS_STRING));
        texts[count++] = (sb_text){Z_STRVAL_P(plain(item)), Z_STRLEN_P(plain(item))};
    }
    ZEND_HASH_FOREACH_END();
    return SB_OK;
}
