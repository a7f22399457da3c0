#include "ops/storage_order.h"

#include "base/error.h"
#include "base/integer.h"

/* An input that repeats along an axis has no order to follow. */
static void follow(sbi_view *view, const sbi_view *like) {
    const int last = view->ndim - 1;
    int axes[SB_MAX_DIMS] = {0}; /* from the outermost */
    for (int axis = 0; axis < last; axis++) {
        const int64_t stride = sbi_abs(like->strides[axis]);
        if (stride == 0 && like->shape[axis] > 1) {
            return;
        }
        int at = axis;
        for (; at > 0 && sbi_abs(like->strides[axes[at - 1]]) < stride; at--) {
            axes[at] = axes[at - 1];
        }
        axes[at] = axis;
    }
    int64_t stride = view->shape[last];
    for (int at = last - 1; at >= 0; at--) {
        view->strides[axes[at]] = stride;
        stride *= view->shape[axes[at]];
    }
}

sb_status sbi_frame_output_like(sbi_frame *frame, sb_tensor **slot, const int64_t *shape,
                                const sbi_view *like, const sbi_view **view) {
    SBI_TRY(sbi_frame_output(frame, slot, SB_FLOAT32, like->ndim, shape, view));
    sb_tensor *fresh = frame->outputs[frame->output_count - 1].fresh;
    if (fresh && sbi_view_count(*view) > 0 && !sbi_view_is_c_order(like)) {
        follow(&fresh->view, like);
    }
    return SB_OK;
}

void sbi_lay_across(sb_tensor *fresh, int across) {
    sbi_view *view = &fresh->view;
    if (across == view->ndim - 1 || sbi_view_count(view) == 0) {
        return;
    }
    int64_t step = view->shape[across];
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        view->strides[axis] = axis == across ? 1 : step;
        step *= axis == across ? 1 : view->shape[axis];
    }
}
