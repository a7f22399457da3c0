/* The layer and RMS norms. Rows go through all their passes in blocks that stay in L1. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/batch_norm.h"
#include "cpu/norm_kernels.h"
#include "cpu/primitives.h"
#include "cpu/slab_sums.h"

enum {
    BLOCK_ELEMENTS = 1024,
    BLOCK_ROWS = 32,
    TASK_ELEMENTS = 1 << 15,
    GRAIN = 1 << 15 /* the elements that are worth a thread */
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_norm_args *args;
    const struct sbi_norm_kernels *all;
    const sbi_row_norm_kernels *kernels;
    bool centered, weighted;
    sbi_slab rows;
    float *means, *scales; /* for each row; NULL if they are not kept */
    int64_t block, task;   /* in rows */
    bool fused;            /* x's gradient is formed with the parameters' */
} plan;

static sb_status normalize_block(const plan *p, sbi_slab *s, int64_t first) {
    float own_means[BLOCK_ROWS], own_scales[BLOCK_ROWS];
    float *means = p->means ? p->means + first : own_means;
    float *scales = p->scales ? p->scales + first : own_scales;
    const float n = (float)s->length, eps = (float)p->args->eps;
    s->values[SBI_NORM_MEAN] = means;
    s->values[SBI_NORM_SCALE] = scales;
    if (p->centered) {
        s->sums[0] = means;
        SBI_TRY(sbi_slab_sum_along(p->exec, p->all->sum.along, s));
        for (int64_t i = 0; i < s->lines; i++) {
            means[i] /= n;
        }
    }
    s->sums[0] = scales;
    SBI_TRY(sbi_slab_sum_along(p->exec, p->kernels->squares, s));
    for (int64_t i = 0; i < s->lines; i++) {
        scales[i] = sbi_norm_scale(scales[i] / n, eps);
    }
    p->kernels->normalize[p->weighted][p->args->bias.memory != NULL](s);
    return SB_OK;
}

/* x's gradient, for a slab that has its means and scales. */
static sb_status differentiate_block(const plan *p, sbi_slab *s) {
    float slopes[BLOCK_ROWS], shifts[BLOCK_ROWS];
    s->values[SBI_NORM_SLOPE] = s->sums[0] = slopes;
    s->values[SBI_NORM_SHIFT] = s->sums[1] = p->centered ? shifts : NULL;
    SBI_TRY(sbi_slab_sum_along(p->exec, p->kernels->moments[p->weighted][p->fused], s));
    for (int k = 0; k < 1 + p->centered; k++) {
        for (int64_t i = 0; i < s->lines; i++) {
            s->sums[k][i] /= (float)s->length;
        }
    }
    p->kernels->gradient[p->weighted](s);
    return SB_OK;
}

static sb_status run_rows(const void *argument, int64_t index) {
    const plan *p = argument;
    SBI_TRY(sbi_exec_check(p->exec));
    const int64_t end = sbi_min((index + 1) * p->task, p->rows.lines);
    for (int64_t first = index * p->task; first < end; first += p->block) {
        sbi_slab s = p->rows;
        sbi_slab_move(&s, first, 1, 0);
        s.lines = sbi_min(p->block, end - first);
        if (p->args->backward) {
            s.values[SBI_NORM_MEAN] = p->means + first;
            s.values[SBI_NORM_SCALE] = p->scales + first;
        }
        SBI_TRY(p->args->backward ? differentiate_block(p, &s) : normalize_block(p, &s, first));
    }
    return SB_OK;
}

/* One lane of the parameters' gradients. */
static sb_status visit_lane(const void *state, const sbi_slab *part, int64_t first) {
    const plan *p = state;
    float means[SBI_SUM_LANES], scales[SBI_SUM_LANES];
    for (int64_t i = 0; i < part->lines; i++) {
        means[i] = p->centered ? p->means[first + i * SBI_SUM_LANES] : 0;
        scales[i] = p->scales[first + i * SBI_SUM_LANES];
    }
    sbi_slab s = *part;
    s.values[SBI_NORM_MEAN] = means;
    s.values[SBI_NORM_SCALE] = scales;
    if (!p->fused) {
        p->kernels->parameters(&s);
        return SB_OK;
    }
    for (int k = 0; k < 1 + p->centered; k++) {
        s.tallies[k] = memset(part->sums[k], 0, (size_t)s.length * sizeof(float));
    }
    for (int64_t line = 0; line < part->lines; line += p->block) {
        if (line > 0) {
            sbi_slab_move(&s, p->block, 1, 0);
        }
        s.lines = sbi_min(p->block, part->lines - line);
        s.values[SBI_NORM_MEAN] = means + line;
        s.values[SBI_NORM_SCALE] = scales + line;
        SBI_TRY(differentiate_block(p, &s));
    }
    return SB_OK;
}

static sb_status sum_parameters(const plan *p, int threads) {
    const int64_t n = p->rows.length;
    float *sums = sbi_alloc((uint64_t)n * 2 * sizeof *sums);
    if (!sums) {
        return SB_ERROR_MEMORY;
    }
    sbi_slab rows = p->rows;
    rows.sums[0] = sums;
    rows.sums[1] = p->centered ? sums + n : NULL;
    const sbi_sum_down how = {p->exec, threads, NULL, visit_lane, p, p->fused};
    const sb_status status = sbi_slab_sum_down(&how, &rows);
    if (status == SB_OK) {
        sbi_norm_deliver(&p->args->weight_grad, sums, 0, n);
        sbi_norm_deliver(&p->args->bias_grad, sums + n, 0, n);
    }
    sbi_free(sums);
    return status;
}

static sbi_strip rows_of(const sbi_view *view) {
    return (sbi_strip){sbi_floats_of(view), view->strides[0]};
}

sb_status sbi_cpu_norm(const sbi_exec *exec, const sbi_norm_args *args) {
    if (args->kind != SBI_LAYER_NORM && args->kind != SBI_RMS_NORM) {
        return sbi_cpu_batch_norm(exec, args);
    }
    const int64_t rows = args->x.shape[0], n = args->x.shape[1];
    plan p = {.exec = exec,
              .args = args,
              .all = sbi_cpu_kernels(exec)->norm,
              .centered = args->kind == SBI_LAYER_NORM,
              .weighted = args->weight.memory != NULL,
              .rows = {rows, n, rows_of(&args->x), rows_of(&args->grad), rows_of(&args->out)},
              .means = sbi_floats_of(&args->statistics),
              .block = sbi_max(1, sbi_min(BLOCK_ROWS, BLOCK_ELEMENTS / n))};
    p.kernels = p.centered ? &p.all->layer : &p.all->rms;
    p.scales = p.means ? p.means + rows : NULL;
    p.task = sbi_round_up(sbi_ceil_div(TASK_ELEMENTS, n), p.block);
    p.rows.values[SBI_NORM_WEIGHT] = sbi_floats_of(&args->weight);
    p.rows.values[SBI_NORM_SHIFT] = sbi_floats_of(&args->bias);
    p.rows.ahead = sbi_lines_ahead(p.block, n);

    const int threads = sbi_threads_for(exec, rows * n, GRAIN);
    const bool summed = args->weight_grad.memory || args->bias_grad.memory;
    p.fused = summed && args->out.memory && n <= SBI_WIDEST_SUM;
    if (args->out.memory && !p.fused) {
        SBI_TRY(sbi_parallel_for(threads, sbi_ceil_div(rows, p.task), run_rows, &p));
    }
    return summed ? sum_parameters(&p, threads) : SB_OK;
}
