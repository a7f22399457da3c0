#include "cpu/product.h"

#include "base/error.h"
#include "base/host.h"
#include "base/integer.h"
#include "base/memory.h"

enum {
    COMPACT_FLOATS = 16 << 10, /* a block of b this small needs no packing */
    CHAIN_FLOATS = 8 << 10,    /* the waiting chains of SBI_ROUTE_ROWS; they must stay in L1 */
    STREAM_COLUMNS = 4096,
    STRETCH = 65 * SBI_DOT_BLOCK,
    A_ROWS = 96 /* in a packed block of a */
};

sbi_route sbi_product_route(const sbi_kernels *kernels, const sbi_product *p) {
    const bool few_rows = p->m <= SBI_FEW_ROWS;
    if (p->m == 1 && p->n == 1 && p->a.column == 1 && p->b.row == 1) {
        return SBI_ROUTE_DOT;
    }
    if (p->b.column == 1) {
        if (sbi_abs(p->b.row) <= COMPACT_FLOATS / sbi_min(p->k, SBI_DOT_BLOCK) ||
            (few_rows && p->n <= kernels->panel)) {
            return SBI_ROUTE_IN_PLACE;
        }
        return few_rows ? SBI_ROUTE_ROWS : SBI_ROUTE_PACK;
    }
    return few_rows && p->b.row == 1 ? SBI_ROUTE_COLUMNS : SBI_ROUTE_PACK;
}

int64_t sbi_product_width(const sbi_kernels *kernels, const sbi_product *p, sbi_route route) {
    int64_t width = STREAM_COLUMNS;
    if (route == SBI_ROUTE_ROWS) {
        width = CHAIN_FLOATS / p->m;
    } else if (route != SBI_ROUTE_COLUMNS) { /* a block of b takes half of L2 */
        const int64_t floats =
            sbi_min(sbi_host_get()->l2_bytes, 2 << 20) / 2 / (int64_t)sizeof(float);
        width = sbi_min(width, floats / sbi_min(p->k, SBI_DOT_BLOCK));
    }
    return width / kernels->panel * kernels->panel;
}

/* Tiles read a in place unless its k is scattered and there are enough panels to repay a copy. */
static bool wants_packed_a(const sbi_kernels *kernels, const sbi_product *p) {
    return sbi_abs(p->a.column) > 64 && p->m > SBI_FEW_ROWS && p->n > kernels->panel;
}

static void run_with_packed_a(const sbi_kernels *kernels, const sbi_product *p, float *buffer) {
    sbi_product part = *p;
    part.a = (sbi_matrix){buffer, SBI_DOT_BLOCK, 1};
    for (int64_t i = 0; i < p->m; i += A_ROWS) {
        part.m = sbi_min(A_ROWS, p->m - i);
        part.c = sbi_matrix_at(p->c, i, 0);
        kernels->pack(buffer, SBI_DOT_BLOCK, 0, sbi_matrix_at(p->a, i, 0), part.m, p->k);
        kernels->tiles(&part);
    }
}

/* Up to `depth` steps from k, added to the totals of those before. */
static sbi_product slice_depth(const sbi_product *p, int64_t k, int64_t depth) {
    sbi_product slice = *p;
    slice.k = sbi_min(depth, p->k - k);
    slice.accumulate = k > 0;
    slice.a = sbi_matrix_at(p->a, 0, k);
    slice.b = sbi_matrix_at(p->b, k, 0);
    return slice;
}

static sb_status run_tiles(const sbi_exec *exec, const sbi_product *p, sbi_route route) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    /* The extra cache line keeps the panels' rows from sharing a set while they are written. */
    const int64_t panel_stride = sbi_min(p->k, SBI_DOT_BLOCK) * kernels->panel + 16;
    const int64_t b_floats =
        route == SBI_ROUTE_PACK ? sbi_ceil_div(p->n, kernels->panel) * panel_stride : 0;
    const int64_t a_floats = wants_packed_a(kernels, p) ? SBI_DOT_BLOCK * A_ROWS : 0;
    float *buffer = NULL;
    if ((b_floats || a_floats) &&
        !(buffer = sbi_scratch(SBI_SCRATCH_TASK, (size_t)(b_floats + a_floats) * sizeof(float)))) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t k = 0; k < p->k; k += SBI_DOT_BLOCK) {
        SBI_TRY(sbi_exec_check(exec));
        sbi_product block = slice_depth(p, k, SBI_DOT_BLOCK);
        if (route == SBI_ROUTE_PACK) {
            block.panel_stride = panel_stride;
            kernels->pack(buffer, kernels->panel, block.panel_stride, block.b, block.k, p->n);
            block.b = (sbi_matrix){buffer, kernels->panel, 1};
        }
        if (a_floats) {
            run_with_packed_a(kernels, &block, buffer + b_floats);
        } else {
            kernels->tiles(&block);
        }
    }
    return SB_OK;
}

/* The kernel needs a's rows contiguous; strided ones are copied, a stretch of k at a time. */
static sb_status stream_columns(const sbi_exec *exec, const sbi_product *p) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    const bool strided = p->a.column != 1;
    float *rows =
        strided ? sbi_scratch(SBI_SCRATCH_TASK, SBI_FEW_ROWS * STRETCH * sizeof(float)) : NULL;
    if (strided && !rows) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t k = 0; k < p->k; k += STRETCH) {
        SBI_TRY(sbi_exec_check(exec));
        sbi_product part = slice_depth(p, k, STRETCH);
        if (strided) {
            kernels->pack(rows, STRETCH, 0, part.a, p->m, part.k);
            part.a = (sbi_matrix){rows, STRETCH, 1};
        }
        kernels->stream_columns(&part);
    }
    return SB_OK;
}

sb_status sbi_product_run(const sbi_exec *exec, const sbi_product *p, sbi_route route) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    if (route == SBI_ROUTE_DOT) {
        kernels->dot(p);
    } else if (route == SBI_ROUTE_COLUMNS) {
        return stream_columns(exec, p);
    } else if (route == SBI_ROUTE_ROWS) {
        float *chains = sbi_scratch(SBI_SCRATCH_TASK, CHAIN_FLOATS * sizeof(float));
        if (!chains) {
            return SB_ERROR_MEMORY;
        }
        kernels->stream_rows(p, chains);
    } else {
        return run_tiles(exec, p, route);
    }
    return sbi_exec_check(exec);
}
