/* The methods of SameBits\Tensor that work out shapes, and so are not one operation of the list. */
#include <inttypes.h>

#include "methods.h"
#include "ops/scope.h"
#include "tensor/tensor.h"

/* Makes a negative axis count from the start. */
static sb_status check_axis(int64_t *axis, int ndim) {
    if (*axis < -ndim || *axis >= ndim) {
        return SBI_FAIL(SB_ERROR_VALUE, "axis is %" PRId64 ", but there are %d axes", *axis, ndim);
    }
    *axis += *axis < 0 ? ndim : 0;
    return SB_OK;
}

/* `list`, or else the one `number`. */
typedef struct axes {
    HashTable *list;
    zend_long number;
} axes;

static int64_t count_axes(axes given) {
    return given.list ? zend_hash_num_elements(given.list) : 1;
}

static sb_status mark_axes(bool named[SB_MAX_DIMS], axes given, int ndim) {
    int64_t numbers[SB_MAX_DIMS] = {given.number};
    SBI_TRY(given.list ? sbi_php_integers("axis", given.list, numbers, SB_MAX_DIMS) : SB_OK);
    for (int64_t i = 0; i < count_axes(given); i++) {
        SBI_TRY(check_axis(&numbers[i], ndim));
        if (named[numbers[i]]) {
            return SBI_FAIL(SB_ERROR_VALUE, "axis %" PRId64 " is named twice", numbers[i]);
        }
        named[numbers[i]] = true;
    }
    return SB_OK;
}

static sb_status expand(sb_context *context, sb_tensor **out, const sb_tensor *x, axes given) {
    const int64_t ndim = sb_tensor_ndim(x) + count_axes(given);
    if (ndim > SB_MAX_DIMS) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the result would have %" PRId64 " axes, but the limit is %d", ndim,
                        SB_MAX_DIMS);
    }
    bool is_new[SB_MAX_DIMS] = {false};
    SBI_TRY(mark_axes(is_new, given, (int)ndim));
    int64_t shape[SB_MAX_DIMS];
    for (int axis = 0, old = 0; axis < ndim; axis++) {
        shape[axis] = is_new[axis] ? 1 : sb_tensor_shape(x)[old++];
    }
    return sb_reshape(context, out, x, (int)ndim, shape);
}

METHOD(Tensor, expandDims) {
    axes given = {0};
    ZEND_PARSE_PARAMETERS_START(1, 1)
    Z_PARAM_ARRAY_HT_OR_LONG(given.list, given.number)
    ZEND_PARSE_PARAMETERS_END();
    SBI_PHP_ENTER(sb_tensor, x);
    SBI_PHP_TRY(expand(context, sbi_php_new_tensor(return_value), x, given));
}

METHOD(Tensor, squeeze) {
    axes given = {0};
    bool takes_all = true, named[SB_MAX_DIMS] = {false};
    ZEND_PARSE_PARAMETERS_START(0, 1)
    Z_PARAM_OPTIONAL
    Z_PARAM_ARRAY_HT_OR_LONG_OR_NULL(given.list, given.number, takes_all)
    ZEND_PARSE_PARAMETERS_END();
    SBI_PHP_ENTER(sb_tensor, x);
    SBI_PHP_TRY(takes_all ? SB_OK : mark_axes(named, given, sb_tensor_ndim(x)));
    int64_t shape[SB_MAX_DIMS];
    int ndim = 0;
    for (int axis = 0; axis < sb_tensor_ndim(x); axis++) {
        if (sb_tensor_shape(x)[axis] != 1 || !(takes_all || named[axis])) {
            shape[ndim++] = sb_tensor_shape(x)[axis];
        }
    }
    SBI_PHP_TRY(sb_reshape(context, sbi_php_new_tensor(return_value), x, ndim, shape));
}

static sb_status append_slice(sb_context *context, zval *list, const sb_tensor *x, int axis,
                              int64_t start, int64_t stop) {
    return sb_slice(context, sbi_php_append_tensor(list), x, axis, start, stop, 1);
}

static sb_status split_evenly(sb_context *context, zval *list, const sb_tensor *x, int axis,
                              int64_t count) {
    const int64_t size = sb_tensor_shape(x)[axis];
    if (count < 1 || size % count != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "an axis of size %" PRId64 " can't be split into %" PRId64 " equal parts",
                        size, count);
    }
    for (int64_t i = 0; i < count; i++) {
        SBI_TRY(append_slice(context, list, x, axis, size / count * i, size / count * (i + 1)));
    }
    return SB_OK;
}

static sb_status split_at(sb_context *context, zval *list, const sb_tensor *x, int axis,
                          HashTable *positions) {
    int64_t start = 0, index = 0;
    zval *position;
    ZEND_HASH_FOREACH_VAL(positions, position) {
        ZVAL_DEREF(position);
        SBI_TRY(sbi_php_check_item("sections", index++, position, IS_LONG));
        SBI_TRY(append_slice(context, list, x, axis, start, Z_LVAL_P(position)));
        start = Z_LVAL_P(position);
    }
    ZEND_HASH_FOREACH_END();
    return append_slice(context, list, x, axis, start, INT64_MAX);
}

METHOD(Tensor, split) {
    HashTable *positions;
    zend_long count = 0, given = 0;
    ZEND_PARSE_PARAMETERS_START(1, 2)
    Z_PARAM_ARRAY_HT_OR_LONG(positions, count)
    Z_PARAM_OPTIONAL
    Z_PARAM_LONG(given)
    ZEND_PARSE_PARAMETERS_END();
    SBI_PHP_ENTER(sb_tensor, x);
    int64_t axis = given;
    SBI_PHP_TRY(check_axis(&axis, sb_tensor_ndim(x)));
    array_init(return_value);
    SBI_PHP_TRY(positions ? split_at(context, return_value, x, (int)axis, positions)
                          : split_evenly(context, return_value, x, (int)axis, count));
}

/* `parts` starts as NULLs, and what is put there is the caller's to release. */
static sb_status read_parts(sb_context *context, sb_tensor **parts, HashTable *list) {
    size_t count = 0;
    const zval *item;
    ZEND_HASH_FOREACH_VAL(list, item) {
        char name[32];
        snprintf(name, sizeof name, "tensors[%zu]", count);
        SBI_TRY(sbi_php_operand(context, &parts[count++], name, item, NULL));
    }
    ZEND_HASH_FOREACH_END();
    return SB_OK;
}

static sb_status add_axis(sb_context *context, sb_tensor **parts, size_t count, zend_long axis) {
    for (size_t i = 1; i < count; i++) {
        if (!sbi_view_has_shape(&parts[i]->view, sb_tensor_ndim(parts[0]),
                                sb_tensor_shape(parts[0]))) {
            return SBI_FAIL(SB_ERROR_VALUE, "stack: the tensors must have one shape, not %s and %s",
                            SBI_SHAPE(&parts[0]->view), SBI_SHAPE(&parts[i]->view));
        }
    }
    for (size_t i = 0; i < count; i++) {
        sb_tensor *wider = NULL;
        SBI_TRY(expand(context, &wider, parts[i], (axes){.number = axis}));
        sb_tensor_release(parts[i]);
        parts[i] = wider;
    }
    return SB_OK;
}

static void join(INTERNAL_FUNCTION_PARAMETERS, bool is_new_axis) {
    HashTable *list;
    zend_long axis = 0;
    PARSE("h|l", &list, &axis);
    sb_context *context;
    SBI_PHP_TRY(sbi_php_context(&context));
    const size_t count = zend_hash_num_elements(list);
    sb_tensor **out = sbi_php_new_tensor(return_value);
    sb_tensor **parts = ecalloc(count + 1, sizeof(sb_tensor *));
    sb_status status = read_parts(context, parts, list);
    if (status == SB_OK && is_new_axis) {
        status = add_axis(context, parts, count, axis);
    }
    if (status == SB_OK) {
        status = sb_concat(context, out, (const sb_tensor *const *)parts, count,
                           (int)MAX(INT_MIN, MIN(INT_MAX, axis)));
    }
    for (size_t i = 0; i < count; i++) {
        sb_tensor_release(parts[i]);
    }
    efree(parts);
    SBI_PHP_TRY(status);
}

METHOD(Tensor, concat) {
    join(INTERNAL_FUNCTION_PARAM_PASSTHRU, false);
}

METHOD(Tensor, stack) {
    join(INTERNAL_FUNCTION_PARAM_PASSTHRU, true);
}

/* The index becomes a column, which broadcasts over each slice. */
static sb_status add_slices(sbi_scope *scope, sb_tensor **out, const sb_tensor *x, int64_t axis,
                            const zval *positions, const zval *slices) {
    const int ndim = sb_tensor_ndim(x);
    SBI_TRY(check_axis(&axis, ndim));
    SBI_LET(scope, index, sbi_php_operand, "index", positions, NULL);
    SBI_LET(scope, src, sbi_php_operand, "src", slices, NULL);
    int64_t wanted[SB_MAX_DIMS], upright[SB_MAX_DIMS];
    for (int i = 0; i < ndim; i++) {
        wanted[i] = i == axis ? sb_tensor_count(index) : sb_tensor_shape(x)[i];
        upright[i] = i == axis ? wanted[i] : 1;
    }
    if (sb_tensor_ndim(index) != 1 || !sbi_view_has_shape(&src->view, ndim, wanted)) {
        return SBI_FAIL(
            SB_ERROR_VALUE,
            "indexAdd: index has shape %s and src has %s, but index must have one axis, "
            "and src the shape %s",
            SBI_SHAPE(&index->view), SBI_SHAPE(&src->view), sbi_shape_text(ndim, wanted).text);
    }
    SBI_LET(scope, column, sb_reshape, index, ndim, upright);
    const sb_put_options options = {.size = sizeof options, .mode = SB_PUT_SUM};
    return sb_put_along_axis(scope->context, out, x, column, src, (int)axis, &options);
}

METHOD(Tensor, indexAdd) {
    zend_long axis;
    zval *index, *src;
    PARSE("lzz", &axis, &index, &src);
    if (!sbi_php_coerce(execute_data, 2) || !sbi_php_coerce(execute_data, 3)) {
        RETURN_THROWS();
    }
    SBI_PHP_ENTER(sb_tensor, x);
    sbi_scope scope = {.context = context};
    sb_tensor **out = sbi_php_new_tensor(return_value);
    SBI_PHP_TRY(sbi_scope_end(&scope, add_slices(&scope, out, x, axis, index, src)));
}
