/* The softmax primitive. */
#include "base/args/reduce.h"
#include "base/refusals.h"
#include "gpu/kernels/softmax_params.h"
#include "gpu/passes.h"
#include "gpu/primitives.h"

/* A kernel notes an offender's position in 32 bits. */
#define TARGETS_AT_ONCE ((int64_t)1 << 31)

static sb_status check_targets(sbi_job *job, const sbi_softmax_args *args) {
    const int64_t rows = args->x.shape[0];
    sbi_view offender;
    uint32_t found = UINT32_MAX;
    SBI_TRY(sbi_job_temporary(job, &offender, SB_UINT32, 0, NULL));
    SBI_TRY(sbi_gpu_write(job, &offender, &found));
    for (int64_t first = 0; first < rows; first += TARGETS_AT_ONCE) {
        const targets_params p = {args->targets.offset + first,
                                  sbi_min(TARGETS_AT_ONCE, rows - first), args->x.shape[1],
                                  args->ignore_index};
        SBI_TRY(SBI_LAUNCH(job, "check_targets", sbi_ceil_div(p.count, ROWS_THREADS), ROWS_THREADS,
                           &p, offender.memory, args->targets.memory));
        SBI_TRY(sbi_gpu_read(job, &offender, 0, 1, &found));
        if (found != UINT32_MAX) {
            int64_t target;
            SBI_TRY(sbi_gpu_read(job, &args->targets, first + found, 1, &target));
            return sbi_refuse_target(args, target, first + found);
        }
    }
    return SB_OK;
}

/* The contract's W. */
static sb_status sum_weights(sbi_job *job, const sbi_softmax_args *args, sbi_view *total) {
    const float classes = (float)args->x.shape[1];
    SBI_TRY(sbi_job_temporary(job, total, SB_FLOAT32, 0, NULL));
    return args->weight.memory
               ? sbi_gpu_reduce(
                     job, &(sbi_reduce_args){SBI_REDUCE_SUM, .x = args->weight, .out = *total})
               : sbi_gpu_write(job, total, &classes);
}

static softmax_params describe(const sbi_softmax_args *args, bool reduces) {
    const float smoothing = args->kind == SBI_CROSS_ENTROPY ? (float)args->smoothing : 0;
    softmax_params p = {.grad = args->grad.offset,
                        .out = args->out.offset,
                        .statistics = args->statistics.offset,
                        .targets = args->targets.offset,
                        .weight = args->weight.offset,
                        .shares = args->shares.offset,
                        .ignore_index = args->ignore_index,
                        .logs = args->kind == SBI_LOG_SOFTMAX,
                        .smoothed = smoothing > 0,
                        .kept = 1 - smoothing,
                        .spread = smoothing / (float)args->x.shape[1]};
    sbi_view full[SOFTMAX_VIEWS] = {args->x, args->grad, args->out};
    if (reduces) {
        full[SOFTMAX_GRAD].memory = NULL;
        full[SOFTMAX_OUT].memory = args->backward ? args->out.memory : NULL;
    }
    for (int i = 0; i < SOFTMAX_VIEWS; i++) {
        sbi_view_swap_axes(&full[i], 1, 2);
    }
    sbi_rows_plan(&p.rows, p.views, full, SOFTMAX_VIEWS, 2);
    p.rows.first_is_maximum = !args->backward;
    p.rows.sums[0] = 1;
    p.rows.sums[1] = !args->backward;
    p.rows.sums[2] = p.smoothed;
    return p;
}

sb_status sbi_gpu_softmax(sbi_job *job, const sbi_softmax_args *args) {
    const bool reduces = args->kind == SBI_LOGSUMEXP || args->kind == SBI_CROSS_ENTROPY;
    softmax_params p = describe(args, reduces);
    void *const out = args->out.memory, *const x = args->x.memory;
    if (!reduces) {
        return args->backward
                   ? SBI_RUN_PASSES(job, "softmax_backward", &p, out, x, args->grad.memory)
                   : SBI_RUN_PASSES(job, "softmax_forward", &p, out, x);
    }
    SBI_TRY(args->kind == SBI_CROSS_ENTROPY ? check_targets(job, args) : SB_OK);
    if (!args->backward) {
        return SBI_RUN_PASSES(job, "logsumexp_forward", &p, out, args->statistics.memory,
                              args->shares.memory, x, args->targets.memory, args->weight.memory);
    }
    sbi_view total_weight = {0};
    SBI_TRY(p.smoothed ? sum_weights(job, args, &total_weight) : SB_OK);
    return SBI_LAUNCH(job, "logsumexp_backward", sbi_rows_groups(&p.rows), ROWS_THREADS, &p, out, x,
                      args->grad.memory, args->statistics.memory, args->targets.memory,
                      args->weight.memory, total_weight.memory);
}
