/* Few rows times a b whose columns are contiguous. A chain must take its k in order, so squares of
 * b are transposed in registers, giving each lane a column. */
#include "cpu/kernels/tile.h"
#include "math/fma.h"

/* `depth` steps of k for `columns` columns. */
INLINE void run_square(tile *t, int rows, sbi_matrix a, const float *b, int64_t b_column,
                       int columns, int depth) {
    vf square[LANES];
    vf_load_square(square, b, b_column, columns, depth);
    UNROLL
    for (int k = 0; k < LANES; k++) {
        if (k < depth) {
            UNROLL
            for (int i = 0; i < rows; i++) {
                t->chain[i][0] =
                    vf_fma(vf_splat(a.data[i * a.row + k * a.column]), square[k], t->chain[i][0]);
            }
        }
    }
}

INLINE void run(const sbi_product *p, int rows) {
    const int64_t stride = p->b.column;
    for (int64_t j = 0; j < p->n; j += LANES) {
        const int columns = (int)sbi_min(LANES, p->n - j);
        const float *b = p->b.data + j * stride;
        for (int64_t start = 0; start < p->k; start += SBI_DOT_BLOCK) {
            const int64_t end = sbi_min(start + SBI_DOT_BLOCK, p->k);
            tile t;
            tile_zero(&t, rows, 1);
            int64_t k = start;
            for (; columns == LANES && k + LANES <= end; k += LANES) {
                run_square(&t, rows, sbi_matrix_at(p->a, 0, k), b + k, stride, LANES, LANES);
            }
            for (; k < end; k += LANES) {
                run_square(&t, rows, sbi_matrix_at(p->a, 0, k), b + k, stride, columns,
                           (int)sbi_min(LANES, end - k));
            }
            tile_finish(&t, rows, 1, columns, p->c.data + j, p->c.row, start > 0);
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
