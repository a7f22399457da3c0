/* Few rows times a b whose columns are contiguous. A chain must take its k in order, so squares of
 * b are transposed in registers, giving each lane a column. */
#include "cpu/kernels/tile.h"
#include "math/fma.h"

/* One k. a's rows are contiguous. */
INLINE void add_column(tile *t, int rows, const float *a, int64_t a_row, vf column) {
    UNROLL
    for (int i = 0; i < rows; i++) {
        t->chain[i][0] = vf_fma(vf_splat(a[i * a_row]), column, t->chain[i][0]);
    }
}

static __attribute__((noinline)) void load_edge(vf square[LANES], const float *from, int64_t stride,
                                                int columns, int depth) {
    vf_load_square(square, from, stride, columns, depth);
}

/* One block of k, from `start`, for the vector of columns from j. */
typedef struct piece {
    int64_t j, start;
} piece;

INLINE void run_piece(const sbi_product *p, int rows, piece at) {
    const int64_t stride = p->b.column, end = sbi_min(at.start + SBI_DOT_BLOCK, p->k);
    const int columns = (int)sbi_min(LANES, p->n - at.j);
    const float *b = p->b.data + at.j * stride;
    tile t;
    tile_zero(&t, rows, 1);
    int64_t k = at.start;
    for (; columns == LANES && k + LANES <= end; k += LANES) {
        if (rows > 1 || p->is_vast) { /* into the next columns, in the order of their memory */
            UNROLL
            for (int i = 0; i < LANES * LANES; i += LINE) {
                prefetch_l2(b, LANES * (stride + k) + i);
            }
        }
        vf square[LANES];
        vf_load_square(square, b + k, stride, LANES, LANES);
        UNROLL
        for (int i = 0; i < LANES; i++) {
            add_column(&t, rows, p->a.data + k + i, p->a.row, square[i]);
        }
    }
    for (; k < end; k += LANES) {
        const int depth = (int)sbi_min(LANES, end - k);
        vf square[LANES];
        load_edge(square, b + k, stride, columns, depth);
        for (int i = 0; i < depth; i++) {
            add_column(&t, rows, p->a.data + k + i, p->a.row, square[i]);
        }
    }
    tile_finish(&t, rows, 1, columns, p->c.data + at.j, p->c.row, p->accumulate || at.start > 0);
}

INLINE vf add_narrow(vf chain, const float *a, const float *b, int64_t stride) {
    vf columns[NARROW];
    __asm__("" : "+r"(b)); /* or the optimiser would keep, and spill, a pointer for each column */
    vf_load_narrow(columns, b, stride);
    UNROLL
    for (int i = 0; i < NARROW; i++) {
        chain = tile_fma(vf_splat(a[i]), columns[i], chain);
    }
    return chain;
}

/* Two whole pieces of a single row, side by side. */
static void run_pair(const sbi_product *p, const piece at[2]) {
    const int64_t stride = p->b.column;
    const float *a[2], *b[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        a[i] = p->a.data + at[i].start;
        b[i] = p->b.data + at[i].j * stride + at[i].start;
    }
    vf chains[2] = {vf_splat(0), vf_splat(0)};
    for (int k = 0; k < SBI_DOT_BLOCK; k += NARROW) {
        UNROLL
        for (int i = 0; i < 2; i++) {
            chains[i] = add_narrow(chains[i], a[i] + k, b[i] + k, stride);
        }
    }
    UNROLL
    for (int i = 0; i < 2; i++) {
        tile t;
        t.chain[0][0] = chains[i];
        tile_finish(&t, 1, 1, LANES, p->c.data + at[i].j, 0, p->accumulate || at[i].start > 0);
    }
}

static piece next_piece(piece at, int64_t depth) {
    at.start += SBI_DOT_BLOCK;
    return at.start < depth ? at : (piece){at.j + 2 * LANES, 0};
}

/* A single row has one chain in a piece, too few to hide an fma's latency, so the even and the odd
 * vectors of columns run side by side. The even ones keep a block ahead: columns are often a whole
 * number of pages apart, and all of them at the same k would overfill one set of L1. */
static void run_pairs(const sbi_product *p, int64_t width, int64_t depth) {
    piece at[2] = {{0, 0}, {LANES, 0}};
    run_piece(p, 1, at[0]);
    while ((at[0] = next_piece(at[0], depth)).j < width) {
        run_pair(p, at);
        at[1] = next_piece(at[1], depth);
    }
    run_piece(p, 1, at[1]);
}

INLINE void run(const sbi_product *p, int rows) {
    /* From memory, pairs of 16 columns are more streams than a prefetcher follows. */
    const bool has_pairs = rows == 1 && !(p->is_vast && LANES > 8);
    const int64_t width = has_pairs ? p->n - p->n % (2 * LANES) : 0;
    const int64_t depth = p->k - p->k % SBI_DOT_BLOCK;
    if (width > 0 && depth > 0) {
        run_pairs(p, width, depth);
    }
    for (int64_t j = 0; j < p->n; j += LANES) {
        for (int64_t k = j < width ? depth : 0; k < p->k; k += SBI_DOT_BLOCK) {
            run_piece(p, rows, (piece){j, k});
        }
    }
}

void KERNEL(stream_columns)(const sbi_product *product) {
    switch (product->m) {
    case 1: run(product, 1); break;
    case 2: run(product, 2); break;
    case 3: run(product, 3); break;
    case 4: run(product, 4); break;
    case 5: run(product, 5); break;
    case 6: run(product, 6); break;
    case 7: run(product, 7); break;
    default: run(product, SBI_FEW_ROWS);
    }
}

/* One dot product has only its blocks to run side by side: each lane takes one. */
void KERNEL(dot)(const sbi_product *product) {
    const float *a = product->a.data, *b = product->b.data;
    float total = 0;
    int64_t start = 0;
    while (product->k - start >= 2 * SBI_DOT_BLOCK) {
        const int blocks = (int)sbi_min(LANES, (product->k - start) / SBI_DOT_BLOCK);
        vf chains = vf_splat(0);
        for (int64_t k = start; k < start + SBI_DOT_BLOCK; k += LANES) {
            vf x[LANES], y[LANES];
            vf_load_square(x, a + k, SBI_DOT_BLOCK, blocks, LANES);
            vf_load_square(y, b + k, SBI_DOT_BLOCK, blocks, LANES);
            UNROLL
            for (int i = 0; i < LANES; i++) {
                chains = vf_fma(x[i], y[i], chains);
            }
        }
        for (int i = 0; i < blocks; i++, start += SBI_DOT_BLOCK) {
            total += chains[i];
        }
    }
    for (; start < product->k; start += SBI_DOT_BLOCK) {
        float chain = 0;
        for (int64_t k = start; k < sbi_min(start + SBI_DOT_BLOCK, product->k); k++) {
            chain = sbi_fma(a[k], b[k], chain);
        }
        total += chain;
    }
    *product->c.data = sbi_canonical(total);
}
