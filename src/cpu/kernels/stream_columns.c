/* Few rows times a b whose columns are contiguous. A chain must take its k in order, so squares of
 * b are transposed in registers, giving each lane a column. */
#include "cpu/kernels/tile.h"
#include "math/fma.h"

/* One k of block v; only a single row has more than one. a's rows are contiguous. */
INLINE void add_column(tile *t, int rows, int v, const float *a, int64_t a_row, vf column) {
    UNROLL
    for (int i = 0; i < rows; i++) {
        t->chain[i + v][0] = vf_fma(vf_splat(a[i * a_row]), column, t->chain[i + v][0]);
    }
}

static __attribute__((noinline)) void load_edge(vf square[LANES], const float *from, int64_t stride,
                                                int columns, int depth) {
    vf_load_square(square, from, stride, columns, depth);
}

/* `blocks` blocks from k = start, side by side, for the columns from j. Only one may be short. */
INLINE void run_blocks(const sbi_product *p, int rows, int blocks, int64_t j, int64_t start) {
    const int64_t stride = p->b.column, end = sbi_min(start + SBI_DOT_BLOCK, p->k);
    const int columns = (int)sbi_min(LANES, p->n - j);
    const float *b = p->b.data + j * stride;
    const bool look_ahead = blocks == 1 && (rows > 1 || p->is_vast);
    tile t;
    tile_zero(&t, rows * blocks, 1);
    int64_t k = start;
    for (; columns == LANES && k + LANES <= end; k += LANES) {
        if (look_ahead) { /* into the next columns, in the order of their memory */
            UNROLL
            for (int i = 0; i < LANES * LANES; i += LINE) {
                prefetch_l2(b, LANES * (stride + k) + i);
            }
        }
        UNROLL
        for (int v = 0; v < blocks; v++) {
            vf square[LANES];
            vf_load_square(square, b + k + v * SBI_DOT_BLOCK, stride, LANES, LANES);
            UNROLL
            for (int i = 0; i < LANES; i++) {
                add_column(&t, rows, v, p->a.data + k + v * SBI_DOT_BLOCK + i, p->a.row, square[i]);
            }
        }
    }
    for (; blocks == 1 && k < end; k += LANES) {
        const int depth = (int)sbi_min(LANES, end - k);
        vf square[LANES];
        load_edge(square, b + k, stride, columns, depth);
        for (int i = 0; i < depth; i++) {
            add_column(&t, rows, 0, p->a.data + k + i, p->a.row, square[i]);
        }
    }
    UNROLL
    for (int v = 0; v < blocks; v++) {
        t.chain[0][0] = t.chain[v][0];
        tile_finish(&t, rows, 1, columns, p->c.data + j, p->c.row, p->accumulate || start + v > 0);
    }
}

INLINE void run(const sbi_product *p, int rows) {
    /* One row has one chain a block, too few to hide an fma's latency. */
    const bool pair_blocks = rows == 1 && !p->is_vast;
    for (int64_t j = 0; j < p->n; j += LANES) {
        int64_t k = 0;
        for (; pair_blocks && j + LANES <= p->n && k + 2 * SBI_DOT_BLOCK <= p->k;
             k += 2 * SBI_DOT_BLOCK) {
            if ((p->k - k) / SBI_DOT_BLOCK == 3) {
                run_blocks(p, 1, 3, j, k);
                k += SBI_DOT_BLOCK;
            } else {
                run_blocks(p, 1, 2, j, k);
            }
        }
        for (; k < p->k; k += SBI_DOT_BLOCK) {
            run_blocks(p, rows, 1, j, k);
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
