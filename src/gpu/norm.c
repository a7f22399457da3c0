/* The norm primitive. */
#include "base/args/norm.h"

#include "gpu/kernels/norm_params.h"
#include "gpu/passes.h"
#include "gpu/primitives.h"

static bool has_channels(const sbi_norm_args *args) {
    return args->kind == SBI_BATCH_NORM || args->kind == SBI_BATCH_NORM_FIXED;
}

/* A row is x[:, c, :] if `by_feature`, and x[i, :, 0] if not. */
static norm_params describe(const sbi_norm_args *args, bool by_feature) {
    norm_params p = {.weight = args->weight.offset,
                     .bias = args->bias.offset,
                     .statistics = args->statistics.offset,
                     .running_mean = args->running_mean.offset,
                     .running_var = args->running_var.offset,
                     .updated = args->updated.offset,
                     .weight_grad = args->weight_grad.offset,
                     .bias_grad = args->bias_grad.offset,
                     .channels = has_channels(args),
                     .centered = args->kind != SBI_RMS_NORM,
                     .fixed = args->kind == SBI_BATCH_NORM_FIXED,
                     .eps = (float)args->eps,
                     .momentum = (float)args->momentum};
    sbi_view views[NORM_VIEWS] = {args->backward ? args->grad : args->x, args->x, args->out};
    for (int i = 0; i < NORM_VIEWS && by_feature; i++) {
        sbi_view_swap_axes(&views[i], 0, 1);
    }
    sbi_rows_plan(&p.rows, p.views, views, NORM_VIEWS, 1);
    p.n = (float)p.rows.n;
    p.n_less_one = (float)(p.rows.n - 1);
    return p;
}

static sb_status forward(sbi_job *job, const sbi_norm_args *args) {
    norm_params p = describe(args, has_channels(args));
    p.rows.sums[0] = p.centered && !p.fixed;
    p.rows.sums[1] = !p.fixed;
    return SBI_RUN_PASSES(job, "norm_forward", &p, args->out.memory, args->statistics.memory,
                          p.fixed ? NULL : args->updated.memory, args->x.memory,
                          args->weight.memory, args->bias.memory, args->running_mean.memory,
                          args->running_var.memory);
}

/* x's gradient, and with channels the parameters' too. */
static sb_status differentiate_groups(sbi_job *job, const sbi_norm_args *args) {
    norm_params p = describe(args, has_channels(args));
    void *const weight_grad = p.channels ? args->weight_grad.memory : NULL;
    void *const bias_grad = p.channels ? args->bias_grad.memory : NULL;
    p.rows.sums[0] = p.fixed && !weight_grad && !bias_grad ? 0 : 1 + p.centered;
    return SBI_RUN_PASSES(job, "norm_backward", &p, args->out.memory, weight_grad, bias_grad,
                          args->x.memory, args->grad.memory, args->weight.memory,
                          args->statistics.memory);
}

static sb_status sum_parameters(sbi_job *job, const sbi_norm_args *args) {
    norm_params p = describe(args, true);
    p.rows.sums[0] = args->bias_grad.memory ? 2 : 1;
    return SBI_RUN_PASSES(job, "norm_parameters", &p, args->weight_grad.memory,
                          args->bias_grad.memory, args->x.memory, args->grad.memory,
                          args->statistics.memory);
}

sb_status sbi_gpu_norm(sbi_job *job, const sbi_norm_args *args) {
    if (!args->backward) {
        return forward(job, args);
    }
    if (has_channels(args)) {
        return differentiate_groups(job, args);
    }
    SBI_TRY(args->out.memory ? differentiate_groups(job, args) : SB_OK);
    return args->weight_grad.memory || args->bias_grad.memory ? sum_parameters(job, args) : SB_OK;
}
