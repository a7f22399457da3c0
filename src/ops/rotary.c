/* Rotary position embedding. Its gradient is the same call with the opposite angles. */
#include <float.h>
#include <inttypes.h>

#include "base/args/rotary.h"
#include "base/options.h"
#include "ops/axes.h"
#include "ops/cast.h"
#include "ops/rule.h"
#include "ops/storage_order.h"
#include "samebits/attention.h"

enum {
    POSITIONS,
    INV_FREQ
};

static sb_status check_sizes(const sbi_view *x, const sb_rotary_options *options, int64_t *pairs) {
    if (x->ndim < 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "rotary: x has shape %s, but must be (..., time, dim)",
                        SBI_SHAPE(x));
    }
    const int64_t dim = x->shape[x->ndim - 1];
    const int64_t turned = options->rotary_dim != 0 ? options->rotary_dim : dim;
    if (turned < 0 || turned > dim || turned % 2 != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "rotary: rotary_dim is %" PRId64 " and x has shape %s, but it must be even "
                        "and at most the last size",
                        turned, SBI_SHAPE(x));
    }
    *pairs = turned / 2;
    if (options->inv_freq && !sbi_view_has_shape(&options->inv_freq->view, 1, pairs)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "rotary: inv_freq has shape %s, but there are %" PRId64 " pairs",
                        SBI_SHAPE(&options->inv_freq->view), *pairs);
    }
    return SB_OK;
}

/* Gives every row of x a position: their last axis is time, and their others are x's first. */
static sb_status spread_positions(sbi_view *to, const sbi_view *positions, const sbi_view *x) {
    const int rows = x->ndim - 1, last = positions->ndim - 1;
    bool fits = last >= 0 && last < rows;
    if (fits) {
        *to = *positions;
        for (; to->ndim < rows; to->ndim++) {
            to->shape[to->ndim] = 1;
        }
        sbi_view_swap_axes(to, last, rows - 1);
        fits = sbi_broadcast_view(to, to, rows, x->shape);
    }
    return fits ? SB_OK
                : SBI_FAIL(SB_ERROR_VALUE,
                           "rotary: positions has shape %s and x %s, but its last size must be x's "
                           "time and its others x's first sizes, or 1",
                           SBI_SHAPE(positions), SBI_SHAPE(x));
}

static sbi_rule rotary_rule;

static sb_status rotate(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                        const sb_rotary_options *options, bool inverse) {
    sbi_rotary_args args = {.offset = options->offset,
                            .base = options->base != 0 ? options->base : 10000,
                            .interleaved = options->interleaved,
                            .inverse = inverse};
    const sbi_view *from, *given, *result;
    sbi_view positions = {0};
    SBI_TRY(sbi_frame_float_input(frame, "x", x, &from));
    SBI_TRY(check_sizes(from, options, &args.pairs));
    if (options->positions) {
        SBI_TRY(sbi_frame_input(frame, "positions", options->positions, &given));
        SBI_TRY(spread_positions(&positions, given, from));
        args.positions = &positions;
    }
    if (options->inv_freq) {
        SBI_TRY(sbi_frame_float_input(frame, "inv_freq", options->inv_freq, &args.inv_freq));
    }
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"rotary", rotary_rule, SBI_INPUTS(x), SBI_STATE(options)}));
    frame->elementwise = true;
    SBI_TRY(sbi_frame_output_like(frame, out, from->shape, from, &result));
    SBI_TRY(sbi_frame_save(frame, POSITIONS, options->positions));
    SBI_TRY(sbi_frame_save(frame, INV_FREQ, options->inv_freq));
    args.x = *from;
    args.out = *result;
    return sbi_view_count(result) > 0 ? frame->call.backend->rotary(&frame->call.exec, &args)
                                      : SB_OK;
}

static sb_status run(sb_context *context, sb_tensor **out, const sb_tensor *x,
                     const sb_rotary_options *options, bool inverse) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, rotate(&frame, out, x, options, inverse));
}

static sb_status rotary_rule(sbi_backward *step) {
    sb_rotary_options options = *(const sb_rotary_options *)step->state;
    options.positions = step->saved[POSITIONS];
    options.inv_freq = step->saved[INV_FREQ];
    return run(step->context, step->grads, step->grad, &options, true);
}

static sb_status check_options(sb_context *context, const sb_rotary_options *options) {
    if (options->base != 0 && !(options->base >= FLT_MIN && options->base <= FLT_MAX)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "rotary: base is %g, but must be positive, and a normal float32",
                        options->base);
    }
    const sb_dtype type = options->positions ? options->positions->view.dtype : SB_INT64;
    if (!sbi_dtype_is_integer(type)) {
        return SBI_FAIL(SB_ERROR_TYPE, "rotary: positions is %s, but must be integers",
                        sb_dtype_name(type));
    }
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (sbi_tape_tracks(&call, options->inv_freq)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "rotary: inv_freq requires gradients, but has none here: detach it");
    }
    return SB_OK;
}

sb_status sb_rotary(sb_context *context, sb_tensor **out, const sb_tensor *x,
                    const sb_rotary_options *options) {
    sb_rotary_options ours = {.size = sizeof ours};
    SBI_TRY(sbi_options_read(&ours, sizeof ours, SBI_SIZE_THROUGH(sb_rotary_options, interleaved),
                             options));
    SBI_TRY(check_options(context, &ours));
    sb_tensor *positions = NULL;
    if (ours.positions) {
        SBI_TRY(sbi_as_type(context, &positions, ours.positions, SB_INT64));
        ours.positions = positions;
    }
    const sb_status status = run(context, out, x, &ours, false);
    sb_tensor_release(positions);
    return status;
}
