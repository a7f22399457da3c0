/* Q16.16 matmul: choosing an exact method, blocking and threading, and proving that sums fit. */
#include <math.h>
#include <string.h>

#include "base/args/fixed_matmul.h"
#include "base/error.h"
#include "base/host.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/pool.h"
#include "base/refusals.h"
#include "cpu/grid.h"
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "math/wide.h"

enum {
    BLOCK_STRIPS = 192,
    SHORTEST_CHAIN = 16 /* float64 chains shorter than this lose to the integer tile */
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    const sbi_fixed_matmul_args *args;
    sbi_grid grid;
    sbi_fixed_method method;
    int64_t depth; /* of a chain */
    double error;  /* the most that an estimate can be off */
} plan;

/* Encodes n <= 256 elements from (i, j) along `axis`. */
static void encode(const plan *p, sbi_fixed_method method, int64_t *to, const sbi_view *x,
                   int64_t i, int64_t j, int axis, int64_t n) {
    const int64_t offset =
        (i * x->strides[0] + j * x->strides[1]) * (int64_t)sb_dtype_size(x->dtype);
    const sbi_line line = {(char *)sbi_view_address(x) + offset, x->strides[axis], n, x->dtype};
    p->kernels->fixed_encode(to, line, p->args->encoded, method);
}

/* Rows lie too far apart for hardware prefetchers to follow. */
static void prefetch_row(const sbi_view *x, int64_t i, int64_t j, int64_t n) {
    if (i < x->shape[0] && x->strides[1] == 1) {
        const int64_t size = (int64_t)sb_dtype_size(x->dtype);
        const char *row = (char *)sbi_view_address(x) + (i * x->strides[0] + j) * size;
        for (int64_t at = 0; at < n * size; at += SBI_ALIGNMENT) {
            __builtin_prefetch(row + at, 0, 2);
            __asm__ volatile(""); /* or gcc removes the loop as having no effect */
        }
    }
}

/* Adds k in [start, start + depth) to a block's sums. Tiles are whole; zeros fill their edges. */
static void add_chains(const plan *p, sbi_block block, int64_t start, int64_t depth, int64_t *sums,
                       int64_t stride, int64_t *a) {
    const int64_t rows = p->kernels->tile_rows, width = p->kernels->panel / 2;
    int64_t *b = a + rows * SBI_DOT_BLOCK;
    for (int64_t k = 0; k < depth; k++) {
        prefetch_row(&p->args->b, start + k + 4, block.column, block.n);
        for (int64_t j = 0; j < block.n; j += width) {
            int64_t *to = b + j * depth + k * width;
            const int64_t n = sbi_min(width, block.n - j);
            encode(p, p->method, to, &p->args->b, start + k, block.column + j, 1, n);
            if (n < width) {
                memset(to + n, 0, (size_t)(width - n) * sizeof *to);
            }
        }
    }
    for (int64_t i = 0; i < block.m; i += rows) {
        for (int64_t row = 0; row < rows; row++) {
            int64_t *to = a + row * SBI_DOT_BLOCK;
            if (i + row < block.m) {
                prefetch_row(&p->args->a, block.row + i + row + rows, start, depth);
                encode(p, p->method, to, &p->args->a, block.row + i + row, start, 1, depth);
            } else {
                memset(to, 0, (size_t)depth * sizeof *to);
            }
        }
        p->kernels->fixed_tiles(sums + i * stride, stride, a, b, depth, stride / width, p->method);
    }
}

static sb_status sum_block(const plan *p, sbi_block block, int64_t **sums, int64_t *stride) {
    const int64_t rows = p->kernels->tile_rows, k = p->args->a.shape[1];
    *stride = sbi_round_up(block.n, p->kernels->panel / 2);
    const size_t bytes = (size_t)(sbi_round_up(block.m, rows) * *stride) * sizeof **sums;
    *sums = sbi_scratch(SBI_SCRATCH_STAGE, bytes);
    int64_t *operands =
        sbi_scratch(SBI_SCRATCH_TASK, (size_t)(rows + *stride) * SBI_DOT_BLOCK * sizeof *operands);
    if (!*sums || !operands) {
        return SB_ERROR_MEMORY;
    }
    memset(*sums, 0, bytes);
    for (int64_t start = 0; start < k; start += p->depth) {
        SBI_TRY(sbi_exec_check(p->exec));
        add_chains(p, block, start, sbi_min(p->depth, k - start), *sums, *stride, operands);
    }
    return SB_OK;
}

static sb_status multiply_block(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_block block = sbi_grid_block(&p->grid, index);
    int64_t *sums, stride;
    SBI_TRY(sum_block(p, block, &sums, &stride));
    const sbi_view *c = &p->args->c;
    const int64_t step = c->strides[1], least = p->args->relu ? 0 : INT64_MIN;
    const bool wrap = p->args->wrap;
    for (int64_t i = 0; i < block.m; i++, sums += stride) {
        int64_t *to =
            (int64_t *)sbi_view_address(c) + (block.row + i) * c->strides[0] + block.column * step;
        for (int64_t j = 0; j < block.n; j++) {
            /* (sum + 32768) >> 16, where that addition wraps only if asked to. */
            const int64_t rounded =
                wrap ? (int64_t)((uint64_t)sums[j] + 32768) >> 16 : ((sums[j] >> 15) + 1) >> 1;
            to[j * step] = sbi_max(rounded, least);
        }
    }
    return SB_OK;
}

static bool exact_sum_fits(const plan *p, int64_t i, int64_t j) {
    sbi_wide sum = {0};
    for (int64_t start = 0; start < p->args->a.shape[1]; start += SBI_DOT_BLOCK) {
        const int64_t n = sbi_min(SBI_DOT_BLOCK, p->args->a.shape[1] - start);
        int64_t a[SBI_DOT_BLOCK], b[SBI_DOT_BLOCK];
        encode(p, SBI_FIXED_INTEGER, a, &p->args->a, i, start, 1, n);
        encode(p, SBI_FIXED_INTEGER, b, &p->args->b, start, j, 0, n);
        for (int64_t k = 0; k < n; k++) {
            sbi_wide_add_product(&sum, a[k], b[k]);
        }
    }
    return sbi_wide_fits_int64(&sum);
}

/* A float64 estimate clears nearly every sum; those that it can't are added exactly. */
static sb_status check_block(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_block block = sbi_grid_block(&p->grid, index);
    int64_t *sums, stride;
    SBI_TRY(sum_block(p, block, &sums, &stride));
    for (int64_t i = 0; i < block.m; i++) {
        SBI_TRY(sbi_exec_check(p->exec));
        for (int64_t j = 0; j < block.n; j++) {
            double estimate;
            memcpy(&estimate, &sums[i * stride + j], sizeof estimate);
            if (fabs(estimate) + p->error >= 0x1p63 &&
                !exact_sum_fits(p, block.row + i, block.column + j)) {
                return sbi_refuse_overflow(p->args);
            }
        }
    }
    return SB_OK;
}

sb_status sbi_cpu_fixed_matmul(const sbi_exec *exec, const sbi_fixed_matmul_args *args) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    const int64_t m = args->c.shape[0], n = args->c.shape[1], width = kernels->panel / 2;
    const double k = (double)args->a.shape[1];
    const int64_t half_l2 = sbi_min(sbi_host_get()->l2_bytes, 1 << 20) / 2;
    plan p = {.exec = exec, .kernels = kernels, .args = args, .depth = SBI_DOT_BLOCK};
    p.grid.rows = (sbi_grid_axis){
        .size = m, .unit = kernels->tile_rows, .most = BLOCK_STRIPS * kernels->tile_rows};
    p.grid.columns = (sbi_grid_axis){
        .size = n, .unit = width, .most = half_l2 / (SBI_DOT_BLOCK * 8) / width * width};
    const int64_t work = sbi_times(2 * (m + 16) * n, args->a.shape[1]);
    const int threads = sbi_threads_for(exec, work, SBI_PRODUCT_GRAIN);
    sbi_grid_plan(&p.grid, 1, threads);
    const int64_t blocks = sbi_grid_blocks(&p.grid);

    const double largest = sbi_fixed_largest(args);
    if (sbi_fixed_needs_check(args)) {
        p.method = SBI_FIXED_ESTIMATE;
        p.error = (k + 8) * 0x1p-52 * k * largest;
        SBI_TRY(sbi_parallel_for(threads, blocks, check_block, &p));
    }
    p.method = SHORTEST_CHAIN * largest <= 0x1p53 ? SBI_FIXED_DOUBLE : SBI_FIXED_INTEGER;
    while (p.method == SBI_FIXED_DOUBLE && (double)p.depth * largest > 0x1p53) {
        p.depth /= 2;
    }
    return sbi_parallel_for(threads, blocks, multiply_block, &p);
}
