/* Clipping the gradients that leaves hold. */
#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"
#include "ops/frame.h"
#include "ops/update.h"
#include "samebits/autograd.h"
#include "train/parameters.h"

typedef struct gradients {
    int64_t count;
    sbi_placed *held;
    sbi_update_item *items;
} gradients;

static bool is_leaf_with_node(const sb_tensor *tensor) {
    return tensor->node && sb_tensor_is_leaf(tensor);
}

static sb_status gather(const sbi_frame *frame, gradients *all, const sb_state *parameters) {
    SBI_REQUIRE(parameters);
    int64_t leaves;
    SBI_TRY(sbi_state_select(parameters, is_leaf_with_node, &all->held, &leaves));
    all->items = sbi_alloc((uint64_t)leaves * sizeof *all->items);
    if (!all->items) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t i = 0; i < leaves; i++) {
        sb_tensor *grad = sb_tensor_grad(all->held[i].tensor);
        if (grad) {
            all->items[all->count] = (sbi_update_item){&grad->view};
            all->held[all->count++].tensor = grad;
            SBI_TRY(sbi_frame_check(frame, "a gradient", grad));
        }
    }
    return SB_OK;
}

static sb_status finish(gradients *all, sb_status status) {
    for (int64_t i = 0; i < all->count; i++) {
        if (status == SB_OK) {
            sbi_tensor_touch(all->held[i].tensor);
        }
        sb_tensor_release(all->held[i].tensor);
    }
    sbi_free(all->held);
    sbi_free(all->items);
    return status;
}

static sb_status clip_norm(sbi_frame *frame, gradients *all, sb_tensor **out,
                           const sb_state *parameters, double max_norm,
                           const sb_clip_options *options) {
    sb_clip_options ours = {.size = sizeof ours};
    SBI_TRY(sbi_options_read(&ours, sizeof ours,
                             SBI_SIZE_THROUGH(sb_clip_options, error_if_nonfinite), options));
    SBI_TRY(gather(frame, all, parameters));
    for (int64_t i = 0; *out && i < all->count; i++) {
        if (sbi_tensor_overlaps(*out, all->held[i].tensor)) {
            return SBI_FAIL(SB_ERROR_VALUE, "clip_grad_norm: norm is part of a gradient");
        }
    }
    const sbi_view *norm;
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, 0, NULL, &norm));
    return sbi_clip_norm(&frame->call, norm, all->items, all->count, max_norm,
                         ours.error_if_nonfinite);
}

sb_status sb_clip_grad_norm(sb_context *context, sb_tensor **norm, const sb_state *parameters,
                            double max_norm, const sb_clip_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    gradients all = {0};
    sb_tensor *unwanted = NULL;
    const sb_status status = sbi_frame_end(
        &frame, clip_norm(&frame, &all, norm ? norm : &unwanted, parameters, max_norm, options));
    sb_tensor_release(unwanted);
    return finish(&all, status);
}

sb_status sb_clip_grad_value(sb_context *context, const sb_state *parameters, double clip_value) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    gradients all = {0};
    sb_status status = gather(&frame, &all, parameters);
    if (status == SB_OK) {
        status = sbi_clip_value(&frame.call, all.items, all.count, clip_value);
    }
    return finish(&all, sbi_frame_end(&frame, status));
}
