#include "base/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} dtypes[SBI_DTYPES] = {
    [SB_FLOAT32] = {"float32", 4}, [SB_INT64] = {"int64", 8},       [SB_INT32] = {"int32", 4},
    [SB_INT8] = {"int8", 1},       [SB_UINT8] = {"uint8", 1},       [SB_BOOL] = {"bool", 1},
    [SB_FLOAT16] = {"float16", 2}, [SB_BFLOAT16] = {"bfloat16", 2}, [SB_FLOAT64] = {"float64", 8},
    [SB_INT16] = {"int16", 2},     [SB_UINT16] = {"uint16", 2},     [SB_UINT32] = {"uint32", 4},
    [SB_UINT64] = {"uint64", 8},
};

size_t sb_dtype_size(sb_dtype dtype) {
    return (unsigned)dtype < SBI_DTYPES ? dtypes[dtype].size : 0;
}

const char *sb_dtype_name(sb_dtype dtype) {
    return (unsigned)dtype < SBI_DTYPES ? dtypes[dtype].name : NULL;
}

bool sbi_dtype_is_float(sb_dtype dtype) {
    return dtype == SB_FLOAT32 || dtype == SB_FLOAT16 || dtype == SB_BFLOAT16 ||
           dtype == SB_FLOAT64;
}

bool sbi_dtype_is_integer(sb_dtype dtype) {
    return !sbi_dtype_is_float(dtype) && dtype != SB_BOOL;
}

bool sbi_dtype_is_signed(sb_dtype dtype) {
    return dtype == SB_INT8 || dtype == SB_INT16 || dtype == SB_INT32 || dtype == SB_INT64;
}

int64_t sbi_shape_count(int ndim, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++) {
        count *= shape[axis];
    }
    return count;
}

int64_t sbi_view_count(const sbi_view *view) {
    return sbi_shape_count(view->ndim, view->shape);
}

bool sbi_view_has_shape(const sbi_view *view, int ndim, const int64_t *shape) {
    return view->ndim == ndim &&
           (ndim == 0 || memcmp(view->shape, shape, (size_t)ndim * sizeof *shape) == 0);
}

void *sbi_view_address(const sbi_view *view) {
    if (view->offset == 0) { /* an empty view's memory may be NULL */
        return view->memory;
    }
    return (char *)view->memory + view->offset * (int64_t)dtypes[view->dtype].size;
}

void sbi_view_set_c_order(sbi_view *view) {
    int64_t stride = 1;
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        view->strides[axis] = stride;
        stride *= view->shape[axis] > 0 ? view->shape[axis] : 1;
    }
}

bool sbi_view_is_c_order(const sbi_view *view) {
    int64_t stride = 1;
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        if (view->shape[axis] > 1 && view->strides[axis] != stride) {
            return false;
        }
        stride *= view->shape[axis];
    }
    return true;
}

void sbi_view_swap_axes(sbi_view *view, int axis0, int axis1) {
    const int64_t size = view->shape[axis0], stride = view->strides[axis0];
    view->shape[axis0] = view->shape[axis1];
    view->strides[axis0] = view->strides[axis1];
    view->shape[axis1] = size;
    view->strides[axis1] = stride;
}

bool sbi_view_extent(const sbi_view *view, int64_t *low, int64_t *high) {
    *low = *high = 0;
    for (int axis = 0; axis < view->ndim; axis++) {
        int64_t reach;
        int64_t *end = view->strides[axis] < 0 ? low : high;
        if (__builtin_mul_overflow(view->shape[axis] - 1, view->strides[axis], &reach) ||
            __builtin_add_overflow(*end, reach, end)) {
            return false;
        }
    }
    return true;
}

int64_t sbi_view_locate(const sbi_view *view, int axes, int64_t index) {
    int64_t distance = 0;
    for (int axis = axes - 1; axis >= 0 && index > 0; axis--) {
        distance += index % view->shape[axis] * view->strides[axis];
        index /= view->shape[axis];
    }
    return distance;
}

sbi_text sbi_shape_text(int ndim, const int64_t *shape) {
    sbi_text result = {"("};
    size_t used = 1;
    for (int axis = 0; axis < ndim; axis++) {
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape[axis]);
    }
    snprintf(result.text + used, sizeof result.text - used, "%s", ndim == 1 ? ",)" : ")");
    return result;
}
