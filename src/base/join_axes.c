#include "base/join_axes.h"

#include "base/integer.h"

sbi_view sbi_view_of_axes(const sbi_view *view, int first, int end) {
    sbi_view part = *view;
    part.ndim = end - first;
    for (int axis = first; axis < end; axis++) {
        part.shape[axis - first] = view->shape[axis];
        part.strides[axis - first] = view->strides[axis];
    }
    return part;
}

static void swap_axes(sbi_view *const *views, int count, int a, int b) {
    for (int i = 0; i < count; i++) {
        sbi_view_swap_axes(views[i], a, b);
    }
}

void sbi_join_axes(sbi_view *const *views, int count, bool reorder) {
    const int ndim = views[0]->ndim;
    const int64_t *shape = views[0]->shape, *strides = views[0]->strides;
    for (int i = 1; reorder && i < ndim; i++) {
        for (int j = i; j > 0 && sbi_abs(strides[j - 1]) < sbi_abs(strides[j]); j--) {
            swap_axes(views, count, j - 1, j);
        }
    }
    int kept = 0;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t size = shape[axis];
        if (size == 1) {
            continue;
        }
        bool continues = kept > 0;
        for (int i = 0; i < count && continues; i++) {
            continues = views[i]->strides[kept - 1] == views[i]->strides[axis] * size;
        }
        kept += !continues;
        for (int i = 0; i < count; i++) {
            views[i]->shape[kept - 1] = continues ? views[i]->shape[kept - 1] * size : size;
            views[i]->strides[kept - 1] = views[i]->strides[axis];
        }
    }
    for (int i = 0; i < count; i++) {
        views[i]->ndim = kept > 0 ? kept : 1;
        if (kept == 0) {
            views[i]->shape[0] = 1;
            views[i]->strides[0] = 0;
        }
    }
}

void sbi_put_longest_last(sbi_view *const *views, int count) {
    const int last = views[0]->ndim - 1;
    int longest = last;
    for (int axis = 0; axis < last; axis++) {
        longest = views[0]->shape[axis] > views[0]->shape[longest] ? axis : longest;
    }
    swap_axes(views, count, longest, last);
}
