/* The packed primitive: cutting a product into tasks. */
#include "base/pool.h"
#include "cpu/grid.h"
#include "cpu/packed_plan.h"
#include "cpu/packed_steps.h"
#include "cpu/primitives.h"

enum {
    MOST_ROWS = 256,
    TASKS_A_THREAD = 4,
    LEAST_ROWS = 60,       /* fewer would want b faster than memory gives it */
    SHARED_BYTES = 8 << 20 /* of b, for tasks that follow one another to find in the last cache */
};

typedef struct product {
    const sbi_packed_plan *plan;
    sbi_grid grid;
    int64_t depth;
} product;

static sb_status run_task(const void *argument, int64_t index) {
    const product *p = argument;
    const sbi_grid *grid = &p->grid;
    const sbi_matrix a = sbi_matrix_of(p->plan->args->a);
    const sbi_block block = sbi_grid_block(grid, index % grid->rows.parts * grid->columns.parts +
                                                     index / grid->rows.parts);
    sbi_row rows[MOST_ROWS];
    for (int64_t i = 0; i < block.m; i++) {
        rows[i] = (sbi_row){(block.row + i) * a.row, i};
    }
    const sbi_packed_task task = {block.row, block.column, block.m, block.n,
                                  p->depth,  a.data,       rows};
    return sbi_packed_run(p->plan, &task);
}

/* A task's rows of a, to its depth, stay in L2. */
static sb_status multiply(const sbi_packed_plan *plan) {
    const int64_t m = plan->args->m, n = plan->args->n, k = sbi_max(plan->k, 1);
    const int64_t unit = plan->kernels->tile_rows, width = plan->kernels->panel;
    const int64_t room = sbi_cache_floats() * 3 / 8;
    const bool deep = sbi_min(m, LEAST_ROWS) * k > room;
    const int64_t height = deep ? sbi_max(2 * LEAST_ROWS, room / 512) : room / k;
    product p = {.plan = plan};
    p.grid.rows =
        m <= 2 * unit + 4
            ? (sbi_grid_axis){m, m, m}
            : (sbi_grid_axis){m, unit, sbi_round_up(sbi_min(height, MOST_ROWS - unit), unit)};
    const int64_t rows = sbi_min(m, p.grid.rows.most);
    p.depth = deep ? sbi_max(1, room / rows / SBI_DOT_BLOCK) * SBI_DOT_BLOCK
                   : sbi_round_up(k, SBI_DOT_BLOCK);
    const int64_t most =
        sbi_min(SHARED_BYTES / 4 / k, deep || m == 1 ? SBI_PACKED_TOTALS / rows : n);
    const int64_t step = m == 1 ? SBI_STREAMS_A_ROW * width : width;
    p.grid.columns = (sbi_grid_axis){n, step, sbi_round_up(sbi_max(4 * width, most), step)};
    /* With few rows the time goes to reading, as if there were more. */
    const int64_t work = sbi_times(sbi_max(m, 4) * sbi_max(n, 16), k + 8);
    const int threads = sbi_threads_for(plan->exec, work, SBI_PRODUCT_GRAIN);
    /* Several tasks each let a thread that runs faster take more. */
    const int64_t each = sbi_min(TASKS_A_THREAD, work / threads / (3 * SBI_PRODUCT_GRAIN));
    sbi_grid_plan(&p.grid, 1, threads > 1 && each > 1 ? threads * (int)each : threads);
    return sbi_parallel_for(threads, sbi_grid_blocks(&p.grid), run_task, &p);
}

sb_status sbi_cpu_packed(const sbi_exec *exec, const sbi_packed_args *args) {
    sbi_packed_plan plan = {exec, sbi_cpu_kernels(exec), args, args->panels->shape[0]};
    sbi_steps_plan(&plan);
    return args->conv ? sbi_packed_convolve(&plan) : multiply(&plan);
}
