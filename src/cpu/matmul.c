/* float32 matmul: orienting the problem and sharing it among threads. Threads take whole blocks of
 * the output, or whole chains whose sums are then added in order, so their number changes no bit.
 */
#include <string.h>

#include "base/args/matmul.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/grid.h"
#include "cpu/primitives.h"
#include "cpu/product.h"

enum {
    CACHED_FLOATS = 3 << 20, /* a larger b comes from memory, whose bandwidth is then the limit */
    STAGE_FLOATS = 512 << 10,
    TASK_WORK = 1 << 18,    /* small products of a batch are grouped up to this */
    DEEP_OUTPUTS = 16 << 10 /* the largest output whose k is shared out */
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    const sbi_matmul_args *args;
    const sbi_view *a, *b; /* exchanged if the product is transposed */
    int batch_axes;
    int64_t batches, batches_per_task;
    sbi_product product; /* the batch's first */
    sbi_matrix bias;     /* repeated to c's shape; no data if there is none */
    sbi_route route;
    bool staged; /* the totals go to scratch first: c is strided, scaled or added to */
    sbi_grid grid;
} plan;

static sbi_matrix first_matrix(const sbi_view *view) {
    return (sbi_matrix){sbi_view_address(view), view->strides[view->ndim - 2],
                        view->strides[view->ndim - 1]};
}

/* Batch axes that share b and continue the rows of a and c become more rows. */
static void fold_batches(plan *p) {
    sbi_product *x = &p->product;
    for (; p->batch_axes > 0; p->batch_axes--) {
        const int axis = p->batch_axes - 1;
        const int64_t size = p->args->c.shape[axis], a = p->a->strides[axis],
                      c = p->args->c.strides[axis];
        if (size == 1) {
            continue;
        }
        if (p->b->strides[axis] != 0 ||
            (x->m > 1 && (a != x->m * x->a.row || c != x->m * x->c.row))) {
            break;
        }
        if (x->m == 1) {
            x->a.row = a;
            x->c.row = c;
        }
        x->m *= size;
    }
    p->batches = 1;
    for (int axis = 0; axis < p->batch_axes; axis++) {
        p->batches *= p->args->c.shape[axis];
    }
}

/* Vectors run along c's rows. If those are very short or strided, its transpose is computed. */
static void orient(plan *p) {
    sbi_product *x = &p->product;
    const int64_t narrow = p->kernels->lanes / 2;
    const bool transpose = x->n <= narrow ? x->m > 2 * narrow || (x->n == 1 && x->m > 1)
                                          : x->m > narrow && x->c.column != 1 && x->c.row == 1;
    if (transpose) {
        *x = (sbi_product){.m = x->n,
                           .n = x->m,
                           .k = x->k,
                           .a = sbi_matrix_transposed(x->b),
                           .b = sbi_matrix_transposed(x->a),
                           .c = sbi_matrix_transposed(x->c)};
        p->bias = sbi_matrix_transposed(p->bias);
        p->a = &p->args->b;
        p->b = &p->args->a;
    }
    if (x->n == 1) {
        x->b.column = x->c.column = 1;
    }
}

static sbi_product select_block(const plan *p, int64_t batch, sbi_block block) {
    sbi_product x = p->product;
    x.is_vast = x.k > CACHED_FLOATS / x.n;
    x.m = block.m;
    x.n = block.n;
    x.c = sbi_matrix_at(x.c, block.row, block.column);
    x.c.data += sbi_view_locate(&p->args->c, p->batch_axes, batch);
    if (x.k > 0) {
        x.a.data += sbi_view_locate(p->a, p->batch_axes, batch) + block.row * x.a.row;
        x.b.data += sbi_view_locate(p->b, p->batch_axes, batch) + block.column * x.b.column;
    }
    return x;
}

static sb_status run_staged(const plan *p, sbi_product x) {
    const sbi_matrix c = x.c;
    const size_t bytes = (size_t)(x.m * x.n) * sizeof(float);
    x.c = (sbi_matrix){sbi_scratch(SBI_SCRATCH_STAGE, bytes), x.n, 1};
    if (!x.c.data) {
        return SB_ERROR_MEMORY;
    }
    if (x.k == 0) {
        memset(x.c.data, 0, bytes);
    } else {
        SBI_TRY(sbi_product_run(p->exec, &x, p->route));
    }
    p->kernels->scale(c, x.c, x.m, x.n, p->args->alpha, p->args->beta);
    return SB_OK;
}

static sb_status run_block(const void *argument, int64_t index) {
    const plan *p = argument;
    const int64_t blocks = sbi_grid_blocks(&p->grid), first = index / blocks * p->batches_per_task;
    const sbi_block block = sbi_grid_block(&p->grid, index % blocks);
    for (int64_t batch = first; batch < sbi_min(first + p->batches_per_task, p->batches); batch++) {
        const sbi_product x = select_block(p, batch, block);
        SBI_TRY(p->staged ? run_staged(p, x) : sbi_product_run(p->exec, &x, p->route));
        if (p->bias.data) {
            p->kernels->add_bias(x.c, sbi_matrix_at(p->bias, block.row, block.column), x.m, x.n);
        }
    }
    return SB_OK;
}

/* A deep product runs in rounds of as many blocks of k as scratch holds chains for. */
typedef struct deep_round {
    const plan *plan;
    float *totals, *chains;
    int64_t stride;        /* from one block's chains to the next's */
    int64_t first, blocks; /* this round's */
    int64_t parts;         /* of the output, when the chains are added */
} deep_round;

static sb_status run_chains(const void *argument, int64_t index) {
    const deep_round *r = argument;
    sbi_product x = r->plan->product;
    const int64_t start = r->first + index * r->blocks / r->parts,
                  end = r->first + (index + 1) * r->blocks / r->parts;
    for (int64_t block = start; block < end; block++) {
        const int64_t k = block * SBI_DOT_BLOCK;
        x.k = sbi_min(SBI_DOT_BLOCK, r->plan->product.k - k);
        x.a = sbi_matrix_at(r->plan->product.a, 0, k);
        x.b = sbi_matrix_at(r->plan->product.b, k, 0);
        x.c = (sbi_matrix){r->chains + (block - r->first) * r->stride, x.n, 1};
        SBI_TRY(sbi_product_run(r->plan->exec, &x, r->plan->route));
    }
    return SB_OK;
}

static sb_status add_chains(const void *argument, int64_t index) {
    const deep_round *r = argument;
    const int64_t share = sbi_round_up(sbi_ceil_div(r->stride, r->parts), 16),
                  start = index * share;
    const int64_t count = sbi_min(share, r->plan->product.m * r->plan->product.n - start);
    if (count > 0) {
        r->plan->kernels->add_chains(r->totals + start, r->chains + start, r->stride, r->blocks,
                                     count);
    }
    return SB_OK;
}

static sb_status run_deep(const plan *p, int threads) {
    const sbi_product *x = &p->product;
    const int64_t blocks = sbi_ceil_div(x->k, SBI_DOT_BLOCK);
    deep_round r = {.plan = p, .stride = sbi_round_up(x->m * x->n, 16)};
    const int64_t room = SBI_SCRATCH_LIMIT / (int64_t)sizeof(float) / r.stride - 1;
    const int64_t step = sbi_ceil_div(blocks, sbi_ceil_div(blocks, room));
    r.totals = sbi_scratch(SBI_SCRATCH_STAGE, (size_t)((step + 1) * r.stride) * sizeof(float));
    if (!r.totals) {
        return SB_ERROR_MEMORY;
    }
    memset(r.totals, 0, (size_t)r.stride * sizeof(float));
    r.chains = r.totals + r.stride;
    for (; r.first < blocks; r.first += step) {
        r.blocks = sbi_min(step, blocks - r.first);
        r.parts = sbi_min(threads, r.blocks);
        SBI_TRY(sbi_parallel_for(threads, r.parts, run_chains, &r));
        SBI_TRY(sbi_parallel_for(r.blocks * r.stride > DEEP_OUTPUTS ? threads : 1, r.parts,
                                 add_chains, &r));
    }
    p->kernels->scale(x->c, (sbi_matrix){r.totals, x->n, 1}, x->m, x->n, p->args->alpha,
                      p->args->beta);
    if (p->bias.data) {
        p->kernels->add_bias(x->c, p->bias, x->m, x->n);
    }
    return SB_OK;
}

/* Sharing out k pays where cutting the output would make every thread read most of the input.
 * Returns the threads to do it with, or 1 if it does not pay. */
static int deep_threads(const plan *p, int threads) {
    const sbi_product *x = &p->product;
    const int64_t share = p->route == SBI_ROUTE_ROWS ? 512 : 64; /* the fewest columns a thread */
    const int64_t busy = sbi_min(threads, x->k / (4 * SBI_DOT_BLOCK));
    const bool pays = p->batches == 1 && p->route != SBI_ROUTE_DOT && x->m * x->n <= DEEP_OUTPUTS &&
                      x->n <= sbi_min(p->grid.columns.most, share * busy) &&
                      busy >= sbi_min(threads, 16);
    return pays ? (int)busy : 1;
}

static void choose_route(plan *p) {
    sbi_product *x = &p->product;
    const sbi_kernels *kernels = p->kernels;
    x->panel_stride = kernels->panel;
    int64_t width = kernels->panel;
    if (x->k > 0) {
        p->route = sbi_product_route(kernels, x);
        width = sbi_product_width(kernels, x, p->route);
    }
    p->staged = x->k == 0 || x->c.column != 1 || p->args->alpha != 1 || p->args->beta != 0;
    const int64_t height = sbi_min(sbi_product_height(kernels, x),
                                   p->staged ? STAGE_FLOATS / sbi_min(width, x->n) : INT64_MAX);
    const int64_t row_unit = x->m <= SBI_FEW_ROWS ? x->m : kernels->tile_rows;
    p->grid.rows =
        (sbi_grid_axis){.size = x->m, .unit = row_unit, .most = height / row_unit * row_unit};
    p->grid.columns =
        (sbi_grid_axis){.size = x->n,
                        .unit = p->route == SBI_ROUTE_COLUMNS ? 2 * kernels->lanes : kernels->panel,
                        .most = width};
}

sb_status sbi_cpu_matmul(const sbi_exec *exec, const sbi_matmul_args *args) {
    const int axes = args->c.ndim - 2;
    plan p = {.exec = exec,
              .kernels = sbi_cpu_kernels(exec),
              .args = args,
              .a = &args->a,
              .b = &args->b,
              .batch_axes = axes};
    p.product = (sbi_product){.m = args->c.shape[axes],
                              .n = args->c.shape[axes + 1],
                              .k = args->a.shape[axes + 1],
                              .a = first_matrix(&args->a),
                              .b = first_matrix(&args->b),
                              .c = first_matrix(&args->c)};
    if (args->bias) {
        p.bias = (sbi_matrix){sbi_view_address(args->bias), 0, args->bias->strides[0]};
    }
    fold_batches(&p);
    orient(&p);
    choose_route(&p);

    /* With few rows or columns the time goes to reading, as if there were more. */
    const sbi_product *x = &p.product;
    const int64_t work = sbi_times(sbi_max(x->m, 6) * sbi_max(x->n, 16), x->k + 8);
    const int threads = sbi_threads_for(exec, sbi_times(work, p.batches), SBI_PRODUCT_GRAIN);
    const int deep = deep_threads(&p, threads);
    if (deep > 1) {
        return run_deep(&p, deep);
    }
    p.batches_per_task = 1 + TASK_WORK / work;
    const int64_t groups = sbi_ceil_div(p.batches, p.batches_per_task);
    sbi_grid_plan(&p.grid, groups, threads);
    return sbi_parallel_for(threads, groups * sbi_grid_blocks(&p.grid), run_block, &p);
}
