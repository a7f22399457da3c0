/* Normalised, group-relative and leave-one-out advantages. */
#include "ops/normalize.h"

#include <inttypes.h>

#include "base/args/center.h"
#include "base/error.h"
#include "base/options.h"
#include "ops/frame.h"

static sb_status find_length(const sbi_view *x, int64_t group_size, int64_t *length) {
    if (group_size == 0) {
        *length = sbi_view_count(x);
        return SB_OK;
    }
    if (x->ndim == 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "groups lie along the last axis, but the input is a scalar");
    }
    const int64_t last = x->shape[x->ndim - 1];
    if (group_size < -1 || (group_size > 0 && last % group_size != 0)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "group_size is %" PRId64 ", but must divide the last axis of shape %s",
                        group_size, SBI_SHAPE(x));
    }
    *length = group_size < 0 ? last : group_size;
    return SB_OK;
}

static sb_status normalize(sbi_frame *frame, sb_tensor **out, const char *name, const sb_tensor *x,
                           const sb_rl_normalize_options *o) {
    if (!(o->eps >= 0)) {
        return SBI_FAIL(SB_ERROR_VALUE, "eps is %g, but must be 0 or more", o->eps);
    }
    if ((unsigned)o->scaling > SB_RL_LEAVE_ONE_OUT) {
        return SBI_FAIL(SB_ERROR_VALUE, "scaling is %d, which is no sb_rl_scaling",
                        (int)o->scaling);
    }
    sbi_center_args args = {.masked = o->mask != NULL, .scaling = o->scaling, .eps = o->eps};
    const sbi_view *values, *mask, *result;
    SBI_TRY(sbi_frame_input(frame, name, x, &values));
    SBI_TRY(find_length(values, o->group_size, &args.length));
    if (o->mask) {
        SBI_TRY(sbi_frame_input(frame, "mask", o->mask, &mask));
        if (!sbi_view_has_shape(mask, values->ndim, values->shape)) {
            return SBI_FAIL(SB_ERROR_VALUE, "mask has shape %s, but must have the input's, %s",
                            SBI_SHAPE(mask), SBI_SHAPE(values));
        }
        args.mask = *mask;
    }
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, values->ndim, values->shape, &result));
    args.x = *values;
    args.out = *result;
    return sbi_view_count(result) > 0 ? frame->call.backend->center(&frame->call.exec, &args)
                                      : SB_OK;
}

sb_status sbi_normalize(sb_context *context, sb_tensor **out, const char *name, const sb_tensor *x,
                        const sb_rl_normalize_options *options) {
    sb_rl_normalize_options settings = SB_RL_NORMALIZE_DEFAULTS;
    SBI_TRY(sbi_options_read(&settings, sizeof settings,
                             SBI_SIZE_THROUGH(sb_rl_normalize_options, mask), options));
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, normalize(&frame, out, name, x, &settings));
}

sb_status sb_rl_normalize(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sb_rl_normalize_options *options) {
    return sbi_normalize(context, out, "x", x, options);
}
