/* The list's entries for the optimisers' rules and for clipping: pure forms, which update copies of
 * their inputs and return those. */
#include <inttypes.h>

#include "base/error.h"
#include "ops/entry.h"
#include "ops/update.h"

/* A float32 copy in C order. If `like` is given, x must have its shape; NULL then gives zeros. */
static sb_status copy_of(sbi_frame *frame, const char *name, const sb_tensor *x,
                         const sbi_view *like, const sbi_view **copy) {
    const sbi_view *from = like;
    if (x || !like) {
        SBI_TRY(sbi_frame_input(frame, name, x, &from));
    }
    if (like && !sbi_view_has_shape(from, like->ndim, like->shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "update: %s has shape %s, but param has shape %s", name,
                        SBI_SHAPE(from), SBI_SHAPE(like));
    }
    const sb_tensor *tensor;
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, from->ndim, from->shape, &tensor));
    *copy = &tensor->view;
    return x || sbi_view_count(from) == 0
               ? sbi_frame_copy(frame, *copy, from)
               : frame->call.backend->write(&frame->call.exec, *copy, NULL);
}

static sb_status deliver(sbi_frame *frame, sb_tensor **out, const sbi_view *const *results,
                         int count) {
    const sbi_view *to[SBI_MAX_OUTPUTS];
    for (int i = 0; i < count; i++) {
        SBI_TRY(sbi_frame_output(frame, &out[i], SB_FLOAT32, results[i]->ndim, results[i]->shape,
                                 &to[i]));
    }
    for (int i = 0; i < count; i++) {
        SBI_TRY(sbi_frame_copy(frame, to[i], results[i]));
    }
    return SB_OK;
}

/* Without a first moment, it is the step on which the moments are made. An unused one gives +0. */
static sb_status update(sbi_frame *frame, sb_tensor **out, sbi_tensors in, sb_optimizer_kind kind,
                        const sb_optimizer_options *settings, int64_t step) {
    SBI_TRY(sbi_update_check(kind, settings));
    if (step < 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "update: step is %" PRId64 ", but counts from 1", step);
    }
    const int moments = kind == SB_SGD ? 1 : 2;
    const sbi_view *results[3];
    sbi_update_item item = {0};
    const int used = sbi_update_derive(&item.rule, kind, settings, step);
    item.rule.fresh = !in[2];
    SBI_TRY(copy_of(frame, "param", in[0], NULL, &results[0]));
    item.param = results[0];
    SBI_TRY(sbi_frame_check(frame, "grad", in[1]));
    SBI_TRY(copy_of(frame, "grad", in[1], item.param, &item.grad));
    for (int i = 0; i < moments; i++) {
        const sb_tensor *old = i < used ? in[2 + i] : NULL;
        SBI_TRY(copy_of(frame, i ? "second" : "first", old, item.param, &results[1 + i]));
        item.moments[i] = i < used ? results[1 + i] : NULL;
    }
    const sbi_update_args args = {sbi_update_kind_of(kind), &item, 1};
    SBI_TRY(frame->call.backend->update(&frame->call.exec, &args));
    return deliver(frame, out, results, 1 + moments);
}

static sb_status sgd_update(sbi_frame *frame, sb_tensor **out, sbi_tensors in,
                            const double *params) {
    const sb_optimizer_options settings = {.lr = params[0],
                                           .weight_decay = params[1],
                                           .maximize = params[2] != 0,
                                           .momentum = params[3],
                                           .dampening = params[4],
                                           .nesterov = params[5] != 0};
    return update(frame, out, in, SB_SGD, &settings, 1);
}

static sb_status adam_update(sbi_frame *frame, sb_tensor **out, sbi_tensors in,
                             const double *params) {
    const sb_optimizer_options settings = {.lr = params[0],
                                           .weight_decay = params[1],
                                           .maximize = params[2] != 0,
                                           .beta1 = params[3],
                                           .beta2 = params[4],
                                           .eps = params[5]};
    if (!in[2] != !in[3]) {
        return SBI_FAIL(SB_ERROR_VALUE, "update: give both of the moments, or neither");
    }
    return update(frame, out, in, params[6] != 0 ? SB_ADAMW : SB_ADAM, &settings,
                  sbi_param_int64(params[7]));
}

static sb_status clip_grad_norm(sbi_frame *frame, sb_tensor **out, sbi_tensors in,
                                const double *params) {
    static const char *const names[] = {"a", "b", "c"};
    const sb_tensor *norm;
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, 0, NULL, &norm));
    const sbi_view *results[4] = {&norm->view};
    sbi_update_item items[3] = {0};
    for (int i = 0; i < 3; i++) {
        SBI_TRY(copy_of(frame, names[i], in[i], NULL, &results[1 + i]));
        items[i].grad = results[1 + i];
    }
    SBI_TRY(sbi_clip_norm(&frame->call, &norm->view, items, 3, params[0], false));
    return deliver(frame, out, results, 4);
}

static sb_status clip_grad_value(sbi_frame *frame, sb_tensor **out, sbi_tensors in,
                                 const double *params) {
    sbi_update_item item = {0};
    SBI_TRY(copy_of(frame, "grad", in[0], NULL, &item.grad));
    SBI_TRY(sbi_clip_value(&frame->call, &item, 1, params[0]));
    return deliver(frame, out, &item.grad, 1);
}

#define IN_FRAME(name)                                                                             \
    static sb_status call_##name(sb_context *context, sb_tensor **out, sbi_tensors in,             \
                                 const double *params) {                                           \
        sbi_frame frame;                                                                           \
        SBI_TRY(sbi_frame_begin(&frame, context));                                                 \
        return sbi_frame_end(&frame, name(&frame, out, in, params));                               \
    }
IN_FRAME(sgd_update)
IN_FRAME(adam_update)
IN_FRAME(clip_grad_norm)
IN_FRAME(clip_grad_value)

static const sbi_op operations[] = {
    {"sgd_update",
     2,
     {"param", "grad", "first"},
     {"lr", "weight_decay", "maximize", "momentum", "dampening", "nesterov"},
     call_sgd_update},
    {"adam_update",
     3,
     {"param", "grad", "first", "second"},
     {"lr", "weight_decay", "maximize", "beta1", "beta2", "eps", "decoupled", "step"},
     call_adam_update},
    {"clip_grad_norm", 4, {"a", "b", "c"}, {"max_norm"}, call_clip_grad_norm},
    {"clip_grad_value", 1, {"grad"}, {"clip_value"}, call_clip_grad_value},
};

const sbi_op_family sbi_optim_ops = {operations, SBI_COUNT(operations)};
