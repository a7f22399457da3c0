/* Softmax and its relatives, a block of rows at a time. Long rows are a slab's lines. Rows that lie
 * across the last axis are its columns, and so are short ones, which are transposed into a tile. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/cross_entropy.h"
#include "cpu/map_kernels.h"
#include "cpu/norm_kernels.h"
#include "cpu/primitives.h"
#include "cpu/slab_sums.h"
#include "cpu/softmax_kernels.h"

enum {
    BLOCK = SBI_SOFTMAX_BLOCK,
    BLOCK_ELEMENTS = 1024,
    SHORT_ROW = 32,          /* shorter ones are transposed */
    SHORT_GRADIENT_ROW = 16, /* the same where a gradient must be too */
    TILE_ELEMENTS = 2048,
    NARROWEST_PANEL = 32,
    TASK_ELEMENTS = 1 << 15,
    GRAIN = 1 << 13 /* the elements that are worth a thread */
};

typedef enum route {
    LINES,
    COLUMNS,
    TILES
} route;

typedef struct plan {
    const sbi_exec *exec;
    const sbi_softmax_args *args;
    const sbi_kernels *all;
    const struct sbi_softmax_kernels *kernels;
    route route;
    bool reduces; /* the forward pass gives one number for each row */
    int64_t rows, n, inner;
    int64_t block, panels; /* rows in a block; blocks across the last axis */
    int64_t blocks, task;  /* in all, and in a task */
    sbi_entropy entropy;
} plan;

typedef struct block {
    const plan *plan;
    int64_t first, count;
    sbi_slab rows; /* where they lie */
    sbi_slab slab; /* the same, or the tile */
    _Alignas(SBI_ALIGNMENT) float max[BLOCK], factors[BLOCK];
} block;

static void map(const block *b, sbi_slab_kernels kernels) {
    (b->plan->route == LINES ? kernels.along : kernels.down)(&b->slab);
}

/* Into the block's factors. */
static sb_status sum(block *b, sbi_slab_kernels kernels) {
    const plan *p = b->plan;
    b->slab.sums[0] = b->factors;
    return p->route == LINES
               ? sbi_slab_sum_along(p->exec, kernels.along, &b->slab)
               : sbi_slab_sum_down(&(sbi_sum_down){p->exec, 1, kernels.down}, &b->slab);
}

static void find_max(block *b) {
    b->slab.sums[0] = b->max;
    map(b, b->plan->kernels->max);
}

static void take_logs(block *b) {
    b->plan->all->functions->lines[SBI_MAP_log](b->factors, (const float *[]){b->factors},
                                                b->count);
}

/* Turns the block's exps into its result. */
static void divide(block *b) {
    b->slab.x = b->slab.out;
    map(b, b->plan->kernels->divide);
}

static sb_status reduce(block *b) {
    const plan *p = b->plan;
    const size_t bytes = (size_t)b->count * sizeof(float);
    float *statistics = sbi_floats_of(&p->args->statistics) + b->first;
    memcpy(statistics, b->max, bytes);
    memcpy(statistics + p->rows, b->factors, bytes);
    take_logs(b);
    if (p->args->kind == SBI_CROSS_ENTROPY) {
        return sbi_entropy_losses(&p->entropy, b->rows, b->first);
    }
    float *out = sbi_floats_of(&p->args->out) + b->first;
    for (int64_t i = 0; i < b->count; i++) {
        out[i] = isinf(b->max[i]) ? b->max[i] : sbi_canonical(b->max[i] + b->factors[i]);
    }
    return SB_OK;
}

static sb_status forward(block *b) {
    const struct sbi_softmax_kernels *kernels = b->plan->kernels;
    const sbi_softmax_kind kind = b->plan->args->kind;
    find_max(b);
    SBI_TRY(sum(b, kind == SBI_SOFTMAX ? kernels->kept_exps : kernels->exps));
    if (kind == SBI_SOFTMAX) {
        divide(b);
    } else if (kind == SBI_LOG_SOFTMAX) {
        take_logs(b);
        map(b, kernels->subtract);
    }
    return b->plan->reduces ? reduce(b) : SB_OK;
}

static sb_status backward(block *b) {
    const plan *p = b->plan;
    if (p->args->kind == SBI_SOFTMAX) {
        SBI_TRY(sum(b, p->kernels->products));
        map(b, p->kernels->gradient);
        return SB_OK;
    }
    if (p->args->kind == SBI_LOG_SOFTMAX) {
        const sbi_strip y = b->slab.x;
        b->slab.x = b->slab.g;
        SBI_TRY(sum(b, p->all->norm->sum));
        b->slab.x = y;
        map(b, p->kernels->log_gradient);
        return SB_OK;
    }
    const float *statistics = sbi_floats_of(&p->args->statistics) + b->first;
    const float *numerators = sbi_floats_of(&p->args->grad) + b->first;
    if (p->args->kind == SBI_CROSS_ENTROPY) {
        sbi_entropy_factors(&p->entropy, b->factors, b->first, b->count);
        numerators = b->factors;
    }
    for (int64_t i = 0; i < b->count; i++) {
        b->max[i] = statistics[i];
        b->factors[i] = numerators[i] / statistics[p->rows + i];
    }
    map(b, p->kernels->scaled_exps);
    return SB_OK;
}

static sbi_strip strip_of(const plan *p, const sbi_view *view, int64_t outer, int64_t inner) {
    const sbi_strip whole = {sbi_floats_of(view), view->strides[p->route == COLUMNS]};
    return sbi_strip_at(whole, 0, 1, outer * view->strides[0] + inner);
}

static void find_block(block *b, const plan *p, int64_t index) {
    const sbi_softmax_args *args = p->args;
    const bool columns = p->route == COLUMNS;
    const int64_t outer = columns ? index / p->panels : index * p->block;
    const int64_t inner = columns ? index % p->panels * p->block : 0;
    b->plan = p;
    b->first = outer * p->inner + inner;
    b->count = sbi_min(p->block, columns ? p->inner - inner : p->rows - outer);
    b->rows = (sbi_slab){columns ? p->n : b->count, columns ? b->count : p->n,
                         strip_of(p, &args->x, outer, inner), .values = {b->max, b->factors}};
    if (!p->reduces) {
        b->rows.g = strip_of(p, &args->grad, outer, inner);
    }
    if (!p->reduces || args->backward) {
        b->rows.out = strip_of(p, &args->out, outer, inner);
    }
    /* Where each load is a whole cache line, looking ahead only slows a bare gradient down. */
    const bool streams = args->backward && args->kind == SBI_SOFTMAX && p->route == LINES &&
                         p->all->lanes * sizeof(float) == SBI_ALIGNMENT;
    b->rows.ahead = columns ? SBI_LINES_AT_ONCE : streams ? 0 : sbi_lines_ahead(p->block, p->n);
    b->slab = b->rows;
}

static sb_status load_tile(block *b) {
    const plan *p = b->plan;
    float *tiles = sbi_scratch(SBI_SCRATCH_TASK, sizeof(float[2][TILE_ELEMENTS]));
    if (!tiles) {
        return SB_ERROR_MEMORY;
    }
    b->slab.lines = p->n;
    b->slab.length = b->count;
    b->slab.ahead = 0;
    b->slab.x = b->slab.out = (sbi_strip){tiles, p->block};
    b->slab.g = (sbi_strip){tiles + TILE_ELEMENTS, p->block};
    p->kernels->to_tile(b->slab.x, b->rows.x, b->count, p->n);
    if (b->rows.g.data) {
        p->kernels->to_tile(b->slab.g, b->rows.g, b->count, p->n);
    }
    return SB_OK;
}

static sb_status run_blocks(const void *argument, int64_t task) {
    const plan *p = argument;
    SBI_TRY(sbi_exec_check(p->exec));
    for (int64_t i = task * p->task; i < sbi_min((task + 1) * p->task, p->blocks); i++) {
        block b;
        find_block(&b, p, i);
        SBI_TRY(p->route == TILES ? load_tile(&b) : SB_OK);
        SBI_TRY(p->args->backward ? backward(&b) : forward(&b));
        if (p->route == TILES && b.rows.out.data) {
            p->kernels->from_tile(b.rows.out, b.slab.out, b.count, p->n);
        }
        if (p->args->kind == SBI_CROSS_ENTROPY && p->args->backward) {
            sbi_entropy_finish(&p->entropy, b.rows, b.first);
        }
    }
    return SB_OK;
}

/* Whether a block's division can be done within the next one's exps. */
static bool can_follow(const block *before, const block *b) {
    bool can = before->count == b->count;
    for (int64_t i = 0; i < before->count; i++) {
        can &= !isnan(before->factors[i]);
    }
    return can;
}

/* Softmax along lines. The divider works on one block while the multipliers work on the next. */
static sb_status run_softmax_lines(const void *argument, int64_t task) {
    const plan *p = argument;
    SBI_TRY(sbi_exec_check(p->exec));
    block pair[2], *before = NULL;
    int64_t i = task * p->task;
    do {
        block *b = &pair[i % 2];
        find_block(b, p, i);
        find_max(b);
        sbi_slab_kernels exps = p->kernels->kept_exps;
        if (before && can_follow(before, b)) {
            exps.along = p->kernels->kept_exps_dividing;
            b->slab.g = before->slab.out;
            b->slab.values[SBI_SOFTMAX_FACTOR] = before->factors;
        } else if (before) {
            divide(before);
        }
        SBI_TRY(sum(b, exps));
        b->slab.values[SBI_SOFTMAX_FACTOR] = b->factors;
        before = b;
    } while (++i < sbi_min((task + 1) * p->task, p->blocks));
    divide(before);
    return SB_OK;
}

/* Rows without elements: their sum of exps is 0, and every target is ignored. */
static sb_status reduce_nothing(const plan *p) {
    float *out = sbi_floats_of(&p->args->out), *shares = sbi_floats_of(&p->args->shares);
    for (int64_t i = 0; i < p->rows; i++) {
        out[i] = p->args->kind == SBI_LOGSUMEXP ? -INFINITY : 0;
        if (shares) {
            shares[i] = 0;
        }
    }
    return SB_OK;
}

static int64_t rows_in_block(const plan *p, int threads) {
    if (p->route == LINES) {
        return sbi_max(1, sbi_min(BLOCK, BLOCK_ELEMENTS / p->n));
    }
    const int64_t most = p->route == TILES ? TILE_ELEMENTS / p->n
                         : threads > 1     ? p->rows / (2 * threads)
                                           : BLOCK;
    return sbi_max(NARROWEST_PANEL, sbi_min(BLOCK, most / NARROWEST_PANEL * NARROWEST_PANEL));
}

sb_status sbi_cpu_softmax(const sbi_exec *exec, const sbi_softmax_args *args) {
    const int64_t outer = args->x.shape[0], n = args->x.shape[1], inner = args->x.shape[2];
    const bool reduces = args->kind == SBI_LOGSUMEXP || args->kind == SBI_CROSS_ENTROPY;
    const int64_t short_row = args->backward && !reduces ? SHORT_GRADIENT_ROW : SHORT_ROW;
    plan p = {.exec = exec,
              .args = args,
              .all = sbi_cpu_kernels(exec),
              .kernels = sbi_cpu_kernels(exec)->softmax,
              .route = inner > 1       ? COLUMNS
                       : n < short_row ? TILES
                                       : LINES,
              .reduces = reduces,
              .rows = outer * inner,
              .n = n,
              .inner = inner};
    if (args->kind == SBI_CROSS_ENTROPY) {
        SBI_TRY(sbi_entropy_start(&p.entropy, exec, args));
    }
    if (n == 0) {
        return reduce_nothing(&p);
    }
    const int threads = sbi_threads_for(exec, p.rows * n, GRAIN);
    p.block = rows_in_block(&p, threads);
    p.panels = sbi_ceil_div(inner, p.block);
    p.blocks = inner > 1 ? outer * p.panels : sbi_ceil_div(outer, p.block);
    p.task = sbi_max(1, sbi_min(sbi_ceil_div(TASK_ELEMENTS, p.block * n), p.blocks / threads));
    const bool overlapped = p.route == LINES && args->kind == SBI_SOFTMAX && !args->backward;
    return sbi_parallel_for(threads, sbi_ceil_div(p.blocks, p.task),
                            overlapped ? run_softmax_lines : run_blocks, &p);
}
