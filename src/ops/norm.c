/* The layer and RMS norms, and what batch norm shares with them. */
#include "ops/norm.h"

#include <inttypes.h>

#include "base/options.h"

enum {
    SAVED_X,
    SAVED_WEIGHT,
    SAVED_STATISTICS
};

typedef struct norm_state {
    sbi_norm_kind kind;
    sbi_grouping grouping;
} norm_state;

static sb_status differentiate(sbi_frame *frame, sbi_backward *step) {
    const norm_state *s = step->state;
    const sbi_grouping flat = sbi_grouping_at(0, SB_MAX_DIMS);
    sbi_norm_args args = {s->kind, true, .statistics = step->saved[SAVED_STATISTICS]->view};
    SBI_TRY(sbi_group_floats(frame, &args.grad, "grad", step->grad, s->grouping));
    SBI_TRY(sbi_group_floats(frame, &args.x, "x", step->saved[SAVED_X], s->grouping));
    SBI_TRY(sbi_flat_floats(frame, &args.weight, "weight", step->saved[SAVED_WEIGHT]));
    SBI_TRY(sbi_group_gradient(frame, &args.out, step, 0, s->grouping));
    SBI_TRY(sbi_group_gradient(frame, &args.weight_grad, step, 1, flat));
    SBI_TRY(sbi_group_gradient(frame, &args.bias_grad, step, 2, flat));
    const sbi_call *call = &frame->call;
    if (sbi_view_count(&args.grad) > 0) {
        return call->backend->norm(&call->exec, &args);
    }
    for (int i = 1; i <= 2; i++) {
        if (step->grads[i] && sb_tensor_count(step->grads[i]) > 0) {
            SBI_TRY(call->backend->write(&call->exec, &step->grads[i]->view, NULL));
        }
    }
    return SB_OK;
}

static sb_status norm_rule(sbi_backward *step) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, step->context));
    return sbi_frame_end(&frame, differentiate(&frame, step));
}

static sb_status save_for_rule(sbi_frame *frame, const sbi_norm_call *c, sbi_norm_kind kind,
                               const sb_tensor *statistics) {
    const bool needs_x = kind != SBI_BATCH_NORM_FIXED || sbi_frame_wants(frame, 1);
    SBI_TRY(sbi_frame_save(frame, SAVED_X, needs_x ? c->x : NULL));
    SBI_TRY(sbi_frame_save(frame, SAVED_WEIGHT, sbi_frame_wants(frame, 0) ? c->weight : NULL));
    return sbi_frame_save(frame, SAVED_STATISTICS, statistics);
}

sb_status sbi_frame_norm(sbi_frame *frame, sb_tensor **out, const sbi_norm_call *c,
                         sbi_norm_args *args) {
    if (!(args->eps >= 0)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: eps is %g, but must be 0 or more", c->name, args->eps);
    }
    SBI_TRY(sbi_group_floats(frame, &args->x, "x", c->x, c->grouping));
    SBI_TRY(sbi_flat_floats(frame, &args->weight, "weight", c->weight));
    SBI_TRY(sbi_flat_floats(frame, &args->bias, "bias", c->bias));
    const norm_state state = {args->kind, c->grouping};
    SBI_TRY(sbi_frame_record(frame,
                             &(sbi_record){c->name, norm_rule, SBI_INPUTS(c->x, c->weight, c->bias),
                                           SBI_STATE(&state)}));
    const sbi_view *result;
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, c->x->view.ndim, c->x->view.shape, &result));
    const bool by_channel = args->kind == SBI_BATCH_NORM || args->kind == SBI_BATCH_NORM_FIXED;
    const bool empty = sbi_view_count(result) == 0;
    const sb_tensor *statistics = NULL;
    if (frame->node || by_channel) {
        const int64_t shape[] = {2, empty ? 0 : args->x.shape[by_channel]};
        SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, 2, shape, &statistics));
        args->statistics = statistics->view;
    }
    if (!empty) {
        SBI_TRY(sbi_group_output(frame, &args->out, result, c->grouping));
        SBI_TRY(frame->call.backend->norm(&frame->call.exec, args));
        SBI_TRY(sbi_group_deliver(frame, result, &args->out, c->grouping));
    }
    return save_for_rule(frame, c, args->kind, statistics);
}

static sb_status check_parameter(const char *op, const char *name, const sb_tensor *parameter,
                                 const sbi_view *x, int count) {
    const int64_t *last = x->shape + (x->ndim - count);
    if (parameter && !sbi_view_has_shape(&parameter->view, count, last)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: %s has shape %s, but must have %s, that of the normalised axes of x, "
                        "which is %s",
                        op, name, SBI_SHAPE(&parameter->view), sbi_shape_text(count, last).text,
                        SBI_SHAPE(x));
    }
    return SB_OK;
}

static sb_status normalize_rows(sbi_frame *frame, sb_tensor **out, sbi_norm_call c,
                                sbi_norm_kind kind, const sb_norm_options *options) {
    SBI_TRY(sbi_frame_check(frame, "x", c.x));
    const sbi_view *x = &c.x->view;
    const sb_tensor *model = c.weight ? c.weight : c.bias;
    const int64_t count = options->axis_count != 0        ? options->axis_count
                          : model && model->view.ndim > 0 ? model->view.ndim
                                                          : 1;
    if (count < 1 || count > x->ndim) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: the last %" PRId64 " axes can't be normalised, since x has shape %s",
                        c.name, count, SBI_SHAPE(x));
    }
    SBI_TRY(check_parameter(c.name, "weight", c.weight, x, (int)count));
    SBI_TRY(check_parameter(c.name, "bias", c.bias, x, (int)count));
    c.grouping = sbi_grouping_at(x->ndim - (int)count, SB_MAX_DIMS);
    return sbi_frame_norm(frame, out, &c, &(sbi_norm_args){kind, .eps = options->eps});
}

static sb_status run_rows(sb_context *context, sb_tensor **out, sbi_norm_call c, sbi_norm_kind kind,
                          sb_norm_options settings, const sb_norm_options *options) {
    SBI_TRY(sbi_options_read(&settings, sizeof settings,
                             SBI_SIZE_THROUGH(sb_norm_options, axis_count), options));
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, normalize_rows(&frame, out, c, kind, &settings));
}

sb_status sb_layer_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *weight, const sb_tensor *bias,
                        const sb_norm_options *options) {
    return run_rows(context, out, (sbi_norm_call){"layer_norm", x, weight, bias}, SBI_LAYER_NORM,
                    (sb_norm_options)SB_LAYER_NORM_DEFAULTS, options);
}

sb_status sb_rms_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                      const sb_tensor *weight, const sb_norm_options *options) {
    return run_rows(context, out, (sbi_norm_call){"rms_norm", x, weight}, SBI_RMS_NORM,
                    (sb_norm_options)SB_RMS_NORM_DEFAULTS, options);
}
