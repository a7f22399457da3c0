#include "ops/axes.h"

#include <string.h>

#include "base/error.h"

sb_status sbi_axis_check(const char *op, const sbi_view *view, int *axis) {
    if (*axis < -view->ndim || *axis >= view->ndim) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: axis is %d, but a tensor of shape %s has %d %s", op,
                        *axis, SBI_SHAPE(view), view->ndim, view->ndim == 1 ? "axis" : "axes");
    }
    *axis += *axis < 0 ? view->ndim : 0;
    return SB_OK;
}

bool sbi_broadcast_join(sbi_view *result, const sbi_view *view) {
    const int added = view->ndim - result->ndim;
    if (added > 0) {
        memmove(result->shape + added, result->shape, (size_t)result->ndim * sizeof(int64_t));
        memcpy(result->shape, view->shape, (size_t)added * sizeof(int64_t));
        result->ndim = view->ndim;
    }
    int64_t *sizes = result->shape + (result->ndim - view->ndim);
    for (int axis = 0; axis < view->ndim; axis++) {
        if (sizes[axis] == 1) {
            sizes[axis] = view->shape[axis];
        } else if (view->shape[axis] != 1 && view->shape[axis] != sizes[axis]) {
            return false;
        }
    }
    return true;
}

bool sbi_broadcast_view(sbi_view *to, const sbi_view *from, int ndim, const int64_t *shape) {
    const int added = ndim - from->ndim;
    bool fits = added >= 0;
    for (int axis = ndim - 1; axis >= 0 && fits; axis--) { /* downwards, so `to` may be `from` */
        const int64_t size = axis >= added ? from->shape[axis - added] : 1;
        fits = size == 1 || size == shape[axis];
        to->strides[axis] = size == 1 ? 0 : from->strides[axis - added];
        to->shape[axis] = shape[axis];
    }
    to->memory = from->memory;
    to->offset = from->offset;
    to->dtype = from->dtype;
    to->ndim = ndim;
    return fits;
}
