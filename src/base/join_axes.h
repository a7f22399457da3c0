/* Fewer and longer axes, for views of one shape that are walked together. */
#ifndef SBI_BASE_JOIN_AXES_H
#define SBI_BASE_JOIN_AXES_H

#include "base/view.h"

/* Axes [first, end) of a view, from its first element. */
sbi_view sbi_view_of_axes(const sbi_view *view, int first, int end);

/* Drops axes of size 1 and joins those that continue each other in every view, leaving at least
 * one. The C order of the elements stays, unless `reorder`: then the axes are first sorted by the
 * first view's strides, so that the finest is last. */
void sbi_join_axes(sbi_view *const *views, int count, bool reorder);

/* Exchanges the last axis of each view with the longest. */
void sbi_put_longest_last(sbi_view *const *views, int count);

/* There must be room for it. */
static inline void sbi_view_add_axis(sbi_view *view, int64_t size, int64_t stride) {
    view->shape[view->ndim] = size;
    view->strides[view->ndim++] = stride;
}

static inline int64_t sbi_last_size(const sbi_view *view) {
    return view->shape[view->ndim - 1];
}

static inline int64_t sbi_last_stride(const sbi_view *view) {
    return view->strides[view->ndim - 1];
}

/* The address of the element that is `distance` from the first. */
static inline void *sbi_view_element(const sbi_view *view, int64_t distance) {
    return (char *)view->memory + (view->offset + distance) * (int64_t)sb_dtype_size(view->dtype);
}

#endif
