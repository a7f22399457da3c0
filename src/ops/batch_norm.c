/* Batch norm, and the update of its running statistics. */
#include "ops/batch_norm.h"

#include <inttypes.h>

#include "base/options.h"
#include "ops/norm.h"

enum {
    SHORT_PLANE = 16 /* channels with shorter planes are faster as columns */
};

static const char *const running_names[] = {"running_mean", "running_var"};

static sb_status check_channels(const char *name, const sb_tensor *tensor, const sbi_view *x) {
    if (tensor && !sbi_view_has_shape(&tensor->view, 1, &x->shape[1])) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "batch_norm: %s has shape %s, but x has shape %s and so %" PRId64
                        " channels",
                        name, SBI_SHAPE(&tensor->view), SBI_SHAPE(x), x->shape[1]);
    }
    return SB_OK;
}

static sb_status check_running(const sbi_frame *frame, const sb_tensor *const running[2],
                               const sbi_view *x, bool training) {
    if (!running[0] != !running[1] || (!running[0] && !training)) {
        return SBI_FAIL(SB_ERROR_VALUE, "batch_norm: %s is missing, but %s",
                        running_names[running[0] != NULL],
                        training ? "the running statistics go together" : "evaluation needs it");
    }
    for (int k = 0; k < 2; k++) {
        SBI_TRY(check_channels(running_names[k], running[k], x));
        if (sbi_tape_tracks(&frame->call, running[k])) {
            return SBI_FAIL(SB_ERROR_VALUE, "batch_norm: %s requires gradients, but can't have any",
                            running_names[k]);
        }
    }
    return SB_OK;
}

/* Whether next[k] can be written without a failure or a loss. */
static sb_status check_next(sbi_frame *frame, sb_tensor *const *next, int k, const sbi_view *x) {
    const char *name = running_names[k];
    const sbi_view *view;
    SBI_TRY(sbi_frame_input(frame, name, next[k], &view));
    SBI_TRY(check_channels(name, next[k], x));
    if (view->dtype != SB_FLOAT32) {
        return SBI_FAIL(SB_ERROR_TYPE, "batch_norm: %s is %s, but must be float32 to be updated",
                        name, sb_dtype_name(view->dtype));
    }
    if (sbi_tensor_overlaps_itself(next[k]) ||
        (next[!k] && x->shape[1] > 0 && sbi_tensor_starts_with(next[k], next[!k]))) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "batch_norm: %s is updated in place, so it can't share elements with "
                        "itself or with %s",
                        name, running_names[!k]);
    }
    return SB_OK;
}

/* Channels are columns if that is how they lie, and otherwise have planes. */
static sbi_grouping choose_grouping(const sbi_view *x) {
    sbi_grouping columns = {{0, 1}}, planes = sbi_grouping_at(1, 2);
    sbi_view view;
    const bool has_planes = sbi_group_view(&view, x, planes);
    return view.shape[2] < SHORT_PLANE || (!has_planes && sbi_group_view(&view, x, columns))
               ? columns
               : planes;
}

/* *updated becomes the next running statistics, as [2, C]. */
static sb_status batch_norm(sbi_frame *frame, sb_tensor **out, sb_tensor **next, sbi_norm_call c,
                            const sb_tensor *const running[2], const sb_batch_norm_options *o,
                            sb_tensor **updated) {
    SBI_TRY(sbi_frame_check(frame, "x", c.x));
    const sbi_view *x = &c.x->view;
    if (x->ndim < 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "batch_norm: x has shape %s, but must be (N, C, ...)",
                        SBI_SHAPE(x));
    }
    const int64_t channels = x->shape[1], count = sbi_view_count(x);
    if (o->training && count == channels && count > 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "batch_norm: x has shape %s, but training needs more than one value in "
                        "each channel",
                        SBI_SHAPE(x));
    }
    if (!(o->momentum >= 0 && o->momentum <= 1)) {
        return SBI_FAIL(SB_ERROR_VALUE, "batch_norm: momentum is %g, but must be 0 to 1",
                        o->momentum);
    }
    SBI_TRY(check_channels("weight", c.weight, x));
    SBI_TRY(check_channels("bias", c.bias, x));
    SBI_TRY(check_running(frame, running, x, o->training));
    sbi_norm_args args = {o->training ? SBI_BATCH_NORM : SBI_BATCH_NORM_FIXED, .eps = o->eps,
                          .momentum = o->momentum};
    sbi_view *const views[] = {&args.running_mean, &args.running_var};
    for (int k = 0; k < 2; k++) {
        SBI_TRY(sbi_flat_floats(frame, views[k], running_names[k], running[k]));
        SBI_TRY(next && next[k] ? check_next(frame, next, k, x) : SB_OK);
    }
    if (next) {
        SBI_REQUIRE(running[0]);
        SBI_TRY(sbi_tensor_empty(&frame->call, updated, SB_FLOAT32, 2, (int64_t[]){2, channels}));
        args.updated = (*updated)->view;
    }
    const bool unchanged = next && (count == 0 || !o->training);
    for (int k = 0; k < 2 && unchanged; k++) {
        sbi_view row = *views[k];
        row.memory = args.updated.memory;
        row.offset = args.updated.offset + k * channels;
        SBI_TRY(sbi_frame_copy(frame, &row, views[k]));
    }
    c.grouping = choose_grouping(x);
    return sbi_frame_norm(frame, out, &c, &args);
}

static sbi_view row_of(const sb_tensor *updated, int k) {
    const sbi_view *both = &updated->view;
    return (sbi_view){
        both->memory, both->offset + k * both->shape[1], SB_FLOAT32, 1, {both->shape[1]}, {1}};
}

/* Nothing may stop between the two copies, so they ignore cancellation. */
static sb_status store_updated(const sbi_call *call, sb_tensor *const *next,
                               const sb_tensor *updated) {
    const sbi_call steady = sbi_call_to_the_end(call);
    for (int k = 0; k < 2 && sb_tensor_count(updated) > 0; k++) {
        const sbi_view row = row_of(updated, k);
        sbi_tensor_touch(next[k]);
        SBI_TRY(steady.backend->copy(&steady.exec, &next[k]->view, &row));
    }
    return SB_OK;
}

sb_status sbi_batch_norm(sb_context *context, sb_tensor **out, sb_tensor **next, const sb_tensor *x,
                         const sb_tensor *const running[2], const sb_tensor *weight,
                         const sb_tensor *bias, const sb_batch_norm_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sb_tensor *updated = NULL, *targets[2] = {NULL};
    const sbi_norm_call c = {"batch_norm", x, weight, bias};
    sb_status status = batch_norm(&frame, out, next, c, running, options, &updated);
    for (int k = 0; k < 2 && next && updated && status == SB_OK; k++) {
        targets[k] = sb_tensor_retain(next[k]);
        status = next[k] ? SB_OK
                         : sbi_tensor_empty(&frame.call, &targets[k], SB_FLOAT32, 1,
                                            &updated->view.shape[1]);
    }
    status = sbi_frame_end(&frame, status);
    if (status == SB_OK && next && updated) {
        status = store_updated(&frame.call, targets, updated);
    }
    for (int k = 0; k < 2 && next; k++) {
        if (status == SB_OK && !next[k]) {
            next[k] = targets[k];
        } else {
            sb_tensor_release(targets[k]);
        }
    }
    sb_tensor_release(updated);
    return status;
}

sb_status sb_batch_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        sb_tensor *running_mean, sb_tensor *running_var, const sb_tensor *weight,
                        const sb_tensor *bias, const sb_batch_norm_options *options) {
    sb_batch_norm_options settings = SB_BATCH_NORM_DEFAULTS;
    SBI_TRY(sbi_options_read(&settings, sizeof settings,
                             SBI_SIZE_THROUGH(sb_batch_norm_options, training), options));
    sb_tensor *running[] = {running_mean, running_var};
    return sbi_batch_norm(context, out, settings.training && running_mean ? running : NULL, x,
                          (const sb_tensor *const *)running, weight, bias, &settings);
}
