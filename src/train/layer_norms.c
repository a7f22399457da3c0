/* The layer, RMS and batch norm layers. */
#include <string.h>

#include "base/options.h"
#include "ops/random.h"
#include "samebits/arithmetic.h"
#include "samebits/norm.h"
#include "tensor/tensor.h"
#include "train/layer.h"

enum {
    WEIGHT,
    BIAS,
    RUNNING_MEAN,
    RUNNING_VAR,
    BATCHES
};

static void add_slot(sbi_layer_plan *plan, const sbi_layer_settings *s, bool present,
                     const char *name, sbi_slot_fill fill) {
    sbi_slot slot = {name, fill, s->norm.ndim, .is_buffer = plan->count >= RUNNING_MEAN};
    memcpy(slot.shape, s->norm.shape, sizeof slot.shape);
    sbi_plan_add(plan, present, slot);
}

static sb_status plan_rms_norm(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(sbi_layer_check_size(s, "the number of axes", s->norm.ndim, 1));
    for (int i = 0; i < s->norm.ndim; i++) {
        SBI_TRY(sbi_layer_check_size(s, "width", s->norm.shape[i], 1));
    }
    SBI_TRY(sbi_draw_check_size(s->kind->name, "eps", s->eps));
    add_slot(plan, s, s->norm.weight, "weight", SBI_SLOT_ONES);
    return SB_OK;
}

static sb_status plan_layer_norm(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(plan_rms_norm(s, plan));
    add_slot(plan, s, s->bias, "bias", SBI_SLOT_ZEROS);
    return SB_OK;
}

static sb_status plan_batch_norm(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(plan_layer_norm(s, plan));
    SBI_TRY(sbi_draw_check_probability(s->kind->name, "momentum", s->momentum));
    add_slot(plan, s, s->norm.running_stats, "running_mean", SBI_SLOT_ZEROS);
    add_slot(plan, s, s->norm.running_stats, "running_var", SBI_SLOT_ONES);
    sbi_plan_add(plan, s->norm.running_stats,
                 (sbi_slot){"num_batches_tracked", SBI_SLOT_COUNTER, .is_buffer = true});
    return SB_OK;
}

/* Without a weight, the operation could not see a wrong width. */
static sb_status check_width(const sbi_layer_settings *s, const sbi_view *x, int first_axis) {
    const int ndim = s->norm.ndim;
    if (first_axis < 0 || first_axis + ndim > x->ndim ||
        memcmp(x->shape + first_axis, s->norm.shape, (size_t)ndim * sizeof *x->shape) != 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: x has shape %s, but must have %s %s", s->kind->name,
                        SBI_SHAPE(x), SBI_SHAPE(&s->norm),
                        s->kind == &sbi_batch_norm_layer ? "as its second axis" : "at its end");
    }
    return SB_OK;
}

static sb_status row_norm(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                          const sbi_layer_pass *pass) {
    const sbi_layer_settings *s = pass->settings;
    SBI_TRY(check_width(s, &x->view, x->view.ndim - s->norm.ndim));
    const sb_norm_options options = {sizeof options, s->eps, s->norm.ndim};
    sb_tensor *const *t = pass->tensors;
    return s->kind == &sbi_rms_norm_layer
               ? sb_rms_norm(scope->context, out, x, t[WEIGHT], &options)
               : sb_layer_norm(scope->context, out, x, t[WEIGHT], t[BIAS], &options);
}

static sb_status batch_norm(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                            const sbi_layer_pass *pass) {
    const sbi_layer_settings *s = pass->settings;
    SBI_TRY(check_width(s, &x->view, 1));
    /* A layer that has stopped tracking keeps its statistics, for evaluation only. */
    const bool skips = pass->options.training && !s->norm.running_stats;
    sb_tensor *const *t = pass->tensors, *batches = skips ? NULL : t[BATCHES];
    sb_tensor *mean = skips ? NULL : t[RUNNING_MEAN], *variance = skips ? NULL : t[RUNNING_VAR];
    const sb_batch_norm_options options = {sizeof options, s->eps, s->momentum,
                                           pass->options.training || !mean};
    SBI_LET(scope, one, sb_tensor_create, SB_INT64, 0, NULL, &(const int64_t){1});
    SBI_LET(scope, y, sb_batch_norm, x, mean, variance, t[WEIGHT], t[BIAS], &options);
    if (pass->options.training && batches) {
        SBI_TRY(sb_add(scope->context, &batches, batches, one));
    }
    *out = sb_tensor_retain(y);
    return SB_OK;
}

const sbi_layer_kind sbi_layer_norm_layer = {"LayerNorm", plan_layer_norm, row_norm};
const sbi_layer_kind sbi_rms_norm_layer = {"RMSNorm", plan_rms_norm, row_norm};
const sbi_layer_kind sbi_batch_norm_layer = {"BatchNorm", plan_batch_norm, batch_norm};

double sbi_layer_eps(const double *given, bool rms) {
    static const sb_norm_options of_layer = SB_LAYER_NORM_DEFAULTS, of_rms = SB_RMS_NORM_DEFAULTS;
    return given ? *given : rms ? of_rms.eps : of_layer.eps;
}

static sb_status create(sb_context *context, sb_layer **out, const sbi_layer_kind *kind,
                        int64_t width, const sb_norm_layer_options *options) {
    sb_norm_layer_options o = {0};
    SBI_TRY(sbi_options_read(&o, sizeof o,
                             SBI_SIZE_THROUGH(sb_norm_layer_options, no_running_stats), options));
    const sb_batch_norm_options usual = SB_BATCH_NORM_DEFAULTS;
    const sbi_layer_settings s = {kind, .bias = !o.no_bias,
                                  .eps = sbi_layer_eps(o.eps, kind == &sbi_rms_norm_layer),
                                  .momentum = o.momentum ? *o.momentum : usual.momentum,
                                  .norm = {.ndim = 1,
                                           .shape = {width},
                                           .weight = !o.no_weight,
                                           .running_stats = !o.no_running_stats}};
    return sbi_layer_create(context, out, NULL, &s);
}

sb_status sb_layer_layer_norm(sb_context *context, sb_layer **out, int64_t width,
                              const sb_norm_layer_options *options) {
    return create(context, out, &sbi_layer_norm_layer, width, options);
}

sb_status sb_layer_rms_norm(sb_context *context, sb_layer **out, int64_t width,
                            const sb_norm_layer_options *options) {
    return create(context, out, &sbi_rms_norm_layer, width, options);
}

sb_status sb_layer_batch_norm(sb_context *context, sb_layer **out, int64_t width,
                              const sb_norm_layer_options *options) {
    return create(context, out, &sbi_batch_norm_layer, width, options);
}
