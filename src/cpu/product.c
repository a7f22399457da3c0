#include "cpu/product.h"

#include "base/error.h"
#include "base/host.h"
#include "base/integer.h"
#include "base/memory.h"

enum {
    COMPACT_FLOATS = 16 << 10, /* a block of b this small needs no packing */
    CHAIN_FLOATS = 8 << 10,    /* the waiting chains of SBI_ROUTE_ROWS; they must stay in L1 */
    STREAM_COLUMNS = 4096,
    /* The rows in a packed block of a: whole tiles, and an odd number of cache lines. */
    A_ROWS = 240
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
    part.a = (sbi_matrix){buffer, 1, A_ROWS};
    for (int64_t i = 0; i < p->m; i += A_ROWS) {
        part.m = sbi_min(A_ROWS, p->m - i);
        part.c = sbi_matrix_at(p->c, i, 0);
        kernels->pack(buffer, A_ROWS, 0, sbi_matrix_transposed(sbi_matrix_at(p->a, i, 0)), p->k,
                      part.m);
        kernels->tiles(&part);
    }
}

static sb_status run_tiles(const sbi_exec *exec, const sbi_product *p, sbi_route route) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    const int64_t depth = sbi_min(p->k, SBI_DOT_BLOCK);
    const int64_t b_floats =
        route == SBI_ROUTE_PACK ? depth * sbi_round_up(p->n, kernels->panel) : 0;
    const int64_t a_floats = wants_packed_a(kernels, p) ? depth * A_ROWS : 0;
    float *buffer = NULL;
    if ((b_floats || a_floats) &&
        !(buffer = sbi_scratch(SBI_SCRATCH_TASK, (size_t)(b_floats + a_floats) * sizeof(float)))) {
        return SB_ERROR_MEMORY;
    }
    sbi_product block = *p;
    for (int64_t k = 0; k < p->k; k += SBI_DOT_BLOCK) {
        SBI_TRY(sbi_exec_check(exec));
        block.k = sbi_min(SBI_DOT_BLOCK, p->k - k);
        block.accumulate = k > 0;
        block.a = sbi_matrix_at(p->a, 0, k);
        block.b = sbi_matrix_at(p->b, k, 0);
        if (route == SBI_ROUTE_PACK) {
            block.panel_stride = block.k * kernels->panel;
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

sb_status sbi_product_run(const sbi_exec *exec, const sbi_product *p, sbi_route route) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    if (route == SBI_ROUTE_DOT) {
        kernels->dot(p);
    } else if (route == SBI_ROUTE_COLUMNS) {
        kernels->stream_columns(p);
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
