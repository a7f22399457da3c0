#include "cpu/product.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "cpu/grid.h"
#include "cpu/isa.h"

enum {
    COMPACT_FLOATS = 16 << 10, /* a block of b this small needs no packing */
    CHAIN_FLOATS = 8 << 10,    /* the waiting chains of SBI_ROUTE_ROWS; they must stay in L1 */
    STREAM_COLUMNS = 4096,
    STRETCH = 65 * SBI_DOT_BLOCK,
    A_ROWS = 1536, /* the most in a packed block of a */
    A_PITCH = SBI_DOT_BLOCK + 16,
    A_PIECE = 96, /* the rows that are turned at a time, within the cache */
    A_USES = 4    /* the blocks of b that it meets */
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

/* Tiles read a in place unless its k is scattered and there are enough panels to repay a copy. */
static bool wants_packed_a(const sbi_kernels *kernels, const sbi_product *p) {
    return sbi_abs(p->a.column) > 64 && p->m > SBI_FEW_ROWS && p->n > kernels->panel;
}

/* A block of b takes half of L2. */
static int64_t block_width(const sbi_kernels *kernels, const sbi_product *p) {
    const int64_t floats = sbi_cache_floats() / 2;
    return sbi_min(STREAM_COLUMNS, floats / sbi_min(p->k, SBI_DOT_BLOCK)) / kernels->panel *
           kernels->panel;
}

int64_t sbi_product_width(const sbi_kernels *kernels, const sbi_product *p, sbi_route route) {
    if (route == SBI_ROUTE_ROWS) {
        return CHAIN_FLOATS / p->m / kernels->panel * kernels->panel;
    }
    return route == SBI_ROUTE_COLUMNS
               ? STREAM_COLUMNS
               : block_width(kernels, p) * (wants_packed_a(kernels, p) ? A_USES : 1);
}

int64_t sbi_product_height(const sbi_kernels *kernels, const sbi_product *p) {
    return wants_packed_a(kernels, p) ? A_ROWS : 8192;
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

/* One block of k, `width` columns at a time. They are packed if there is a `buffer`. */
static sb_status run_block(const sbi_exec *exec, const sbi_product *p, int64_t width, float *buffer,
                           int64_t panel_stride) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    for (int64_t j = 0; j < p->n; j += width) {
        SBI_TRY(sbi_exec_check(exec));
        sbi_product part = *p;
        part.n = sbi_min(width, p->n - j);
        part.b = sbi_matrix_at(p->b, 0, j);
        part.c = sbi_matrix_at(p->c, 0, j);
        if (buffer) {
            kernels->pack(buffer, kernels->panel, panel_stride, part.b, part.k, part.n);
            part.b = (sbi_matrix){buffer, kernels->panel, 1};
            part.panel_stride = panel_stride;
        }
        kernels->tiles(&part);
    }
    return SB_OK;
}

static sb_status run_tiles(const sbi_exec *exec, const sbi_product *p, sbi_route route) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    const bool packs_a = wants_packed_a(kernels, p) && p->m <= A_ROWS;
    const int64_t panels = sbi_ceil_div(p->n, kernels->panel);
    const int64_t parts = sbi_ceil_div(p->n, block_width(kernels, p));
    const int64_t part_panels = sbi_ceil_div(panels, parts);
    /* The extra cache line keeps the panels' rows from sharing a set while they are written. */
    const int64_t panel_stride = sbi_min(p->k, SBI_DOT_BLOCK) * kernels->panel + 16;
    const int64_t b_floats = route == SBI_ROUTE_PACK ? part_panels * panel_stride : 0;
    const int64_t a_floats = packs_a ? A_PITCH * p->m : 0;
    float *buffer = NULL;
    if ((b_floats || a_floats) &&
        !(buffer = sbi_scratch(SBI_SCRATCH_TASK, (size_t)(b_floats + a_floats) * sizeof(float)))) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t k = 0; k < p->k; k += SBI_DOT_BLOCK) {
        sbi_product block = slice_depth(p, k, SBI_DOT_BLOCK);
        if (packs_a) {
            const sbi_matrix a = block.a;
            block.a = (sbi_matrix){buffer + b_floats, A_PITCH, 1};
            for (int64_t i = 0; i < p->m; i += A_PIECE) {
                kernels->pack(block.a.data + i * A_PITCH, A_PITCH, 0, sbi_matrix_at(a, i, 0),
                              sbi_min(A_PIECE, p->m - i), block.k);
            }
        }
        SBI_TRY(run_block(exec, &block, part_panels * kernels->panel, b_floats ? buffer : NULL,
                          panel_stride));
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
