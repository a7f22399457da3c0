/* A sum down columns is a tree. A node is the lanes that are equal modulo a power of two, its
 * `step`, and is the sum of the two nodes with twice that step; at 32 it is one lane. So a lane's
 * lines are read together, only a few rows of sums are alive at a time, and any node can go to any
 * thread. */
#include "cpu/slab_sums.h"

#include <assert.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/isa.h"
#include "cpu/map_kernels.h"
#include "cpu/sum.h"

enum {
    FOLDS = 5,
    CACHE_LINE = 16,
    WIDEST_PANEL = 2048,
    JOINING_PANEL = 256,
    TASKS_PER_THREAD = 4,
    LEAST_TASK_LINES = 16 /* keeps the tasks' sums far smaller than the slab */
};

static sb_status sum_long_line(const sbi_exec *exec, sbi_slab_kernel *kernel, sbi_slab line,
                               sbi_sum *chunks) {
    float *const results[2] = {line.sums[0], line.sums[1]}, totals[2];
    const int count = results[1] ? 2 : 1;
    for (int k = 0; k < count; k++) {
        sbi_sum_start(&chunks[k], sbi_cpu_kernels(exec));
        line.sums[k] = &totals[k];
    }
    for (int64_t left = line.length; left > 0; left -= SBI_SUM_CHUNK) {
        SBI_TRY(sbi_exec_check(exec));
        line.length = sbi_min(left, SBI_SUM_CHUNK);
        kernel(&line);
        for (int k = 0; k < count; k++) {
            sbi_sum_add(&chunks[k], &totals[k], 1);
        }
        sbi_slab_move(&line, 0, 1, line.length);
    }
    for (int k = 0; k < count; k++) {
        *results[k] = sbi_sum_finish(&chunks[k]);
    }
    return SB_OK;
}

sb_status sbi_slab_sum_along(const sbi_exec *exec, sbi_slab_kernel *kernel, const sbi_slab *slab) {
    if (slab->length <= SBI_SUM_CHUNK) {
        kernel(slab);
        return SB_OK;
    }
    assert(slab->lines == 1);
    sbi_sum *chunks = sbi_scratch(SBI_SCRATCH_TASK, 2 * sizeof *chunks);
    return chunks ? sum_long_line(exec, kernel, *slab, chunks) : SB_ERROR_MEMORY;
}

typedef struct plan {
    const sbi_sum_down *how;
    const sbi_slab *slab;
    int count;      /* of sums for each column */
    int64_t panel;  /* the columns of a task */
    int64_t panels; /* and how many make a line */
    int64_t step;   /* of the nodes within a chunk that are tasks */
    float *nodes;   /* their sums: [chunks, step, count, length] */
    bool joining;   /* they have been found */
} plan;

/* A panel on its way down. `sums` below is a stack of rows, each [count, pitch]. */
typedef struct descent {
    const plan *plan;
    int64_t column, width, pitch, row;
} descent;

static float *task_sums(const descent *d, int64_t first, int64_t lane, int k) {
    const plan *p = d->plan;
    const int64_t node = first / SBI_SUM_CHUNK * p->step + lane;
    return p->nodes + (node * p->count + k) * p->slab->length + d->column;
}

static void add_next_row(const descent *d, float *sums) {
    sbi_map_line *add = sbi_cpu_kernels(d->plan->how->exec)->arithmetic->lines[SBI_MAP_add];
    add(sums, (const float *[]){sums, sums + d->row}, d->row);
}

static sb_status sum_lane(const descent *d, float *sums, int64_t first, int64_t lines) {
    const sbi_sum_down *how = d->plan->how;
    SBI_TRY(sbi_exec_check(how->exec));
    sbi_slab part = *d->plan->slab;
    sbi_slab_move(&part, first, SBI_SUM_LANES, d->column);
    part.lines = lines;
    part.length = d->width;
    part.sums[0] = sums;
    part.sums[1] = d->plan->count > 1 ? sums + d->pitch : NULL;
    if (how->visit) {
        return how->visit(how->state, &part, first);
    }
    how->kernel(&part);
    return SB_OK;
}

/* A node of the sum of `lines` lines from `first`, whose terms are lines or runs of chunks. */
static sb_status sum_node(const descent *d, float *sums, int64_t first, int64_t lines, int64_t lane,
                          int64_t step) {
    int shift = 0; /* a term is 2^shift lines */
    while ((lines - 1) >> shift >= SBI_SUM_CHUNK) {
        shift += __builtin_ctz(SBI_SUM_CHUNK);
    }
    const int64_t span = (int64_t)1 << shift, terms = ((lines - 1) >> shift) + 1;
    if (d->plan->joining && span == 1 && step == d->plan->step) {
        for (int k = 0; k < d->plan->count; k++) {
            memcpy(sums + k * d->pitch, task_sums(d, first, lane, k),
                   (size_t)d->width * sizeof *sums);
        }
        return SB_OK;
    }
    if (step < SBI_SUM_LANES) {
        SBI_TRY(sum_node(d, sums, first, lines, lane, 2 * step));
        if (lane + step < terms) { /* an empty lane is +0, and no sum is -0 */
            SBI_TRY(sum_node(d, sums + d->row, first, lines, lane + step, 2 * step));
            add_next_row(d, sums);
        }
        return SB_OK;
    }
    if (span == 1) {
        return sum_lane(d, sums, first + lane, sbi_ceil_div(lines - lane, SBI_SUM_LANES));
    }
    for (int64_t term = lane; term < terms; term += SBI_SUM_LANES) {
        SBI_TRY(sum_node(d, sums + (term > lane ? d->row : 0), first + term * span,
                         sbi_min(span, lines - term * span), 0, 1));
        if (term > lane) {
            add_next_row(d, sums);
        }
    }
    return SB_OK;
}

/* The most rows of sums that are alive at once. */
static int64_t stack_height(int64_t lines) {
    int64_t height = FOLDS + 1;
    for (; lines > SBI_SUM_CHUNK; lines = sbi_ceil_div(lines, SBI_SUM_CHUNK)) {
        height += FOLDS + 1;
    }
    return height;
}

/* The root of a panel, or if the plan has nodes still to find, one of those. */
static sb_status sum_task(const void *argument, int64_t index) {
    const plan *p = argument;
    const bool is_root = !p->nodes || p->joining;
    const int64_t node = index / p->panels, lane = node % p->step;
    const int64_t first = node / p->step * SBI_SUM_CHUNK, left = p->slab->lines - first;
    const int64_t lines = is_root ? left : sbi_min(left, SBI_SUM_CHUNK);
    if (lane >= lines) {
        return SB_OK;
    }
    descent d = {p, index % p->panels * p->panel};
    d.width = sbi_min(p->panel, p->slab->length - d.column);
    d.pitch = sbi_round_up(d.width, CACHE_LINE);
    d.row = d.pitch * p->count;
    const int64_t height = stack_height(lines);
    float *sums = sbi_scratch(SBI_SCRATCH_STAGE, (size_t)(height * d.row) * sizeof *sums);
    if (!sums) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t i = 1; i <= height * p->count && d.width < d.pitch; i++) {
        memset(sums + i * d.pitch - CACHE_LINE, 0, CACHE_LINE * sizeof *sums);
    }
    SBI_TRY(sum_node(&d, sums, first, lines, lane, is_root ? 1 : p->step));
    for (int k = 0; k < p->count; k++) {
        memcpy(is_root ? p->slab->sums[k] + d.column : task_sums(&d, first, lane, k),
               sums + k * d.pitch, (size_t)d.width * sizeof *sums);
    }
    return SB_OK;
}

/* Equal panels of at most `widest` columns, but for rounding to cache lines. */
static void cut_panels(plan *p, int64_t widest) {
    const int64_t length = p->slab->length;
    p->panel = sbi_round_up(sbi_ceil_div(length, sbi_ceil_div(length, widest)), CACHE_LINE);
    p->panels = sbi_ceil_div(length, p->panel);
}

sb_status sbi_slab_sum_down(const sbi_sum_down *how, const sbi_slab *slab) {
    if (how->kernel && how->threads == 1 && slab->lines <= SBI_SUM_LANES) {
        sbi_slab whole = *slab;
        whole.folds = true;
        how->kernel(&whole);
        return SB_OK;
    }
    plan p = {how, slab, slab->sums[1] ? 2 : 1, .step = 1};
    cut_panels(&p, how->whole_lines ? SBI_WIDEST_SUM : WIDEST_PANEL);
    const int64_t wanted = how->threads > 1 ? how->threads * TASKS_PER_THREAD : 1;
    const int64_t chunks = sbi_ceil_div(slab->lines, SBI_SUM_CHUNK);
    while (p.panels * chunks * p.step < wanted && p.step < SBI_SUM_LANES &&
           2 * p.step * LEAST_TASK_LINES <= slab->lines) {
        p.step *= 2;
    }
    if (p.panels >= wanted || chunks * p.step == 1) {
        return sbi_parallel_for(how->threads, p.panels, sum_task, &p);
    }
    p.nodes = sbi_alloc((uint64_t)(chunks * p.step * p.count * slab->length) * sizeof *p.nodes);
    if (!p.nodes) {
        return SB_ERROR_MEMORY;
    }
    sb_status status = sbi_parallel_for(how->threads, p.panels * chunks * p.step, sum_task, &p);
    if (status == SB_OK) {
        p.joining = true;
        cut_panels(&p, JOINING_PANEL);
        status = sbi_parallel_for(how->threads, p.panels, sum_task, &p);
    }
    sbi_free(p.nodes);
    return status;
}
