#include "cpu/cross_entropy.h"

#include <string.h>

#include "base/error.h"
#include "base/refusals.h"
#include "cpu/isa.h"
#include "cpu/norm_kernels.h"
#include "cpu/slab_sums.h"

static sb_status check_targets(const sbi_entropy *e) {
    const int64_t classes = e->args->x.shape[1], ignored = e->args->ignore_index;
    for (int64_t row = 0; row < e->args->x.shape[0]; row++) {
        const int64_t target = e->targets[row];
        if ((target < 0 || target >= classes) && target != ignored) {
            return sbi_refuse_target(e->args, target, row);
        }
    }
    return SB_OK;
}

sb_status sbi_entropy_start(sbi_entropy *e, const sbi_exec *exec, const sbi_softmax_args *args) {
    const int64_t classes = args->x.shape[1];
    const float smoothing = (float)args->smoothing;
    *e = (sbi_entropy){.exec = exec,
                       .args = args,
                       .targets = sbi_view_address(&args->targets),
                       .weight = sbi_floats_of(&args->weight),
                       .smoothed = smoothing > 0,
                       .kept = 1 - smoothing,
                       .spread = smoothing / (float)classes,
                       .total_weight = (float)classes};
    SBI_TRY(check_targets(e));
    if (!e->weight || !e->smoothed || !args->backward) {
        return SB_OK;
    }
    const sbi_slab line = {1, classes, {sbi_floats_of(&args->weight)}, .sums = {&e->total_weight}};
    return sbi_slab_sum_along(exec, sbi_cpu_kernels(exec)->norm->sum.along, &line);
}

static bool is_ignored(const sbi_entropy *e, int64_t row) {
    return e->targets[row] == e->args->ignore_index;
}

static float target_weight(const sbi_entropy *e, int64_t row) {
    return is_ignored(e, row) ? 0 : e->weight ? e->weight[e->targets[row]] : 1;
}

sb_status sbi_entropy_losses(const sbi_entropy *e, sbi_slab rows, int64_t first) {
    const float *max = rows.values[SBI_SOFTMAX_MAX], *logs = rows.values[SBI_SOFTMAX_FACTOR];
    float *losses = sbi_floats_of(&e->args->out) + first, *shares = sbi_floats_of(&e->args->shares);
    if (e->smoothed) {
        rows.values[SBI_SOFTMAX_WEIGHT] = e->weight;
        rows.sums[0] = losses;
        SBI_TRY(sbi_slab_sum_along(
            e->exec, sbi_cpu_kernels(e->exec)->softmax->surprises[e->weight != NULL], &rows));
    }
    for (int64_t i = 0, row = first; i < rows.lines; i++, row++) {
        float loss = 0;
        if (!is_ignored(e, row)) {
            const float logit = rows.x.data[i * rows.x.stride + e->targets[row]];
            loss = e->kept * target_weight(e, row) * (logs[i] - (logit - max[i]));
            loss = e->smoothed ? loss + e->spread * losses[i] : loss;
        }
        losses[i] = sbi_canonical(loss);
        if (shares) {
            shares[row] = target_weight(e, row);
        }
    }
    return SB_OK;
}

void sbi_entropy_factors(const sbi_entropy *e, float *factors, int64_t first, int64_t count) {
    const float *grad = sbi_floats_of(&e->args->grad) + first;
    for (int64_t i = 0; i < count; i++) {
        const float own = e->kept * target_weight(e, first + i);
        factors[i] = grad[i] * (e->smoothed ? own + e->spread * e->total_weight : own);
    }
}

void sbi_entropy_finish(const sbi_entropy *e, sbi_slab rows, int64_t first) {
    const float *grad = sbi_floats_of(&e->args->grad) + first;
    float factors[SBI_SOFTMAX_BLOCK];
    if (e->smoothed) {
        for (int64_t i = 0; i < rows.lines; i++) {
            factors[i] = grad[i] * e->spread;
        }
        rows.x = rows.out;
        rows.values[SBI_SOFTMAX_FACTOR] = factors;
        rows.values[SBI_SOFTMAX_WEIGHT] = e->weight;
        sbi_cpu_kernels(e->exec)->softmax->smooth[e->weight != NULL](&rows);
    }
    for (int64_t i = 0, row = first; i < rows.lines; i++, row++) {
        float *out = rows.out.data + i * rows.out.stride;
        if (is_ignored(e, row)) {
            memset(out, 0, (size_t)rows.length * sizeof *out);
        } else {
            out += e->targets[row];
            *out = sbi_canonical(*out - grad[i] * (e->kept * target_weight(e, row)));
        }
    }
}
