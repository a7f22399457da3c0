/* A kernel of one tap over planes: each sample is the product weight[O, C] @ x[C, pixels], which
 * needs no transposing. A task takes consecutive blocks of y, so it knows what to fetch next. */
#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/conv_form.h"
#include "cpu/grid.h"

enum {
    TASKS_A_THREAD = 4,
    COPY_ROWS = 32 /* of the weights, in a task that copies them */
};

typedef struct plan {
    const sbi_conv *conv;
    sbi_matrix weight; /* with contiguous rows */
    sbi_grid grid;
    int64_t blocks, tasks;
    int64_t b_panel;
} plan;

static sb_status copy_weights(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_conv *c = p->conv;
    const int64_t row = index * COPY_ROWS;
    sbi_move_in(c->kernels,
                (sbi_box){p->weight.data + row * p->weight.row,
                          sbi_conv_at(&c->weight, 0, row),
                          {{sbi_min(COPY_ROWS, c->columns - row), p->weight.row, c->weight.column},
                           {c->channels, 1, c->weight.channel},
                           {1},
                           {1}}});
    return SB_OK;
}

/* The part of x that a block reads. */
static sbi_matrix block_input(const plan *p, int64_t index) {
    const sbi_conv_operand *x = &p->conv->x;
    const int64_t blocks = sbi_grid_blocks(&p->grid);
    const int64_t column = sbi_grid_block(&p->grid, index % blocks).column;
    return (sbi_matrix){x->data + index / blocks * x->sample + column, x->channel, 1};
}

static sb_status run_block(const plan *p, int64_t index, int64_t next, float *packed) {
    const sbi_conv *c = p->conv;
    const int64_t blocks = sbi_grid_blocks(&p->grid), depth = c->channels;
    const sbi_block block = sbi_grid_block(&p->grid, index % blocks);
    const sbi_matrix x = block_input(p, index);
    float *y = sbi_conv_at(&c->y, 0, block.row) + index / blocks * c->y.sample + block.column;
    sbi_conv_planes planes = {
        .m = block.m,
        .n = block.n,
        .b = packed,
        .b_panel = p->b_panel,
        .c = {y, c->y.column, 1},
        .bias = {c->bias.data ? sbi_conv_at(&c->bias, 0, block.row) : NULL, c->bias.column}};
    for (int64_t k = 0; k < depth; k += SBI_DOT_BLOCK) {
        SBI_TRY(sbi_exec_check(c->exec));
        planes.k = sbi_min(SBI_DOT_BLOCK, depth - k);
        planes.first = k == 0;
        planes.last = k + planes.k == depth;
        planes.a = sbi_matrix_at(p->weight, block.row, k);
        planes.next = planes.last ? block_input(p, next) : sbi_matrix_at(x, k + planes.k, 0);
        planes.next_k = sbi_min(SBI_DOT_BLOCK, planes.last ? depth : depth - k - planes.k);
        c->kernels->pack(packed, c->kernels->panel, p->b_panel, sbi_matrix_at(x, k, 0), planes.k,
                         block.n);
        c->kernels->conv->planes(&planes);
    }
    return SB_OK;
}

static sb_status run_task(const void *argument, int64_t index) {
    const plan *p = argument;
    const int64_t floats = p->grid.columns.most / p->conv->kernels->panel * p->b_panel;
    float *packed = sbi_scratch(SBI_SCRATCH_TASK, (size_t)floats * sizeof(float));
    if (!packed) {
        return SB_ERROR_MEMORY;
    }
    const int64_t end = (index + 1) * p->blocks / p->tasks;
    for (int64_t block = index * p->blocks / p->tasks; block < end; block++) {
        SBI_TRY(run_block(p, block, sbi_min(block + 1, end - 1), packed));
    }
    return SB_OK;
}

/* A block of x takes a quarter of L2 once packed, which leaves room for the next. A plane
 * that needs less than half is not cut. */
static void cut_tasks(plan *p, int threads) {
    const sbi_conv *c = p->conv;
    const int64_t width = c->kernels->panel, rows = c->kernels->tile_rows;
    const int64_t depth = sbi_min(c->channels, SBI_DOT_BLOCK);
    const int64_t plane = sbi_ceil_div(sbi_conv_pixels(c), width);
    const int64_t usual = sbi_max(1, sbi_cache_floats() / 4 / sbi_max(depth, 32) / width);
    const int64_t panels = plane < 2 * usual ? plane : usual;
    p->b_panel = depth * width + 16;
    p->grid.rows = (sbi_grid_axis){c->columns, rows, 512 * rows};
    p->grid.columns = (sbi_grid_axis){sbi_conv_pixels(c), width, panels * width};
    sbi_grid_plan(&p->grid, c->samples, threads);
    p->blocks = c->samples * sbi_grid_blocks(&p->grid);
    p->tasks = threads == 1 ? 1 : sbi_min(p->blocks, (int64_t)threads * TASKS_A_THREAD);
}

sb_status sbi_conv_pointwise(const sbi_conv *c) {
    const int threads = sbi_conv_threads(c);
    plan p = {c, {c->weight.data, c->weight.column, 1}};
    cut_tasks(&p, threads);
    if (c->weight.channel == 1 || c->channels == 1) {
        return sbi_parallel_for(threads, p.tasks, run_task, &p);
    }
    p.weight.row = sbi_round_up(c->channels, 16) + 16;
    p.weight.data = sbi_alloc((uint64_t)sbi_times(c->columns, p.weight.row) * sizeof(float));
    if (!p.weight.data) {
        return SB_ERROR_MEMORY;
    }
    sbi_parallel_for(threads, sbi_ceil_div(c->columns, COPY_ROWS), copy_weights, &p);
    const sb_status status = sbi_parallel_for(threads, p.tasks, run_task, &p);
    sbi_free(p.weight.data);
    return status;
}
