/* The main matmul kernel. A strip of a's rows stays in L1, read in place, while b's panels stream
 * past it from L2. */
#include "cpu/kernels/tile.h"

enum {
    LINE = 16 /* floats in a cache line */
};

INLINE void run_tile(const sbi_product *p, int rows, int vectors, int last, const float *a,
                     const float *b, float *c) {
    const int64_t a_row = p->a.row, a_column = p->a.column, b_row = p->b.row, depth = p->k;
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int j = 0; j < vectors * LANES; j += LINE) {
            prefetch_l1(c, i * p->c.row + j);
        }
    }
    tile t;
    tile_zero(&t, rows, vectors);
#pragma GCC unroll 2
    for (int64_t k = 0; k < depth; k++) {
        tile_step(&t, rows, vectors, last, a + k * a_column, a_row, b + k * b_row);
    }
    if (p->accumulate) {
        tile_finish(&t, rows, vectors, last, c, p->c.row, true);
    } else {
        tile_finish(&t, rows, vectors, last, c, p->c.row, false);
    }
}

INLINE void run_strip(const sbi_product *p, int rows, const float *a, float *c) {
    const float *b = p->b.data;
    const int64_t panels = p->n / PANEL;
    for (int64_t j = 0; j < panels; j++) {
        if (j < TILE_ROWS && p->a.column == 1) {
            for (int64_t k = 0; k < p->k; k += LINE) {
                prefetch_l2(a, (rows + j) * p->a.row + k);
            }
        }
        run_tile(p, rows, TILE_VECTORS, LANES, a, b + j * p->panel_stride, c + j * PANEL);
    }
    const int rest = (int)(p->n % PANEL);
    UNROLL
    for (int vectors = 1; vectors <= TILE_VECTORS; vectors++) {
        if ((rest + LANES - 1) / LANES == vectors) {
            run_tile(p, rows, vectors, rest - (vectors - 1) * LANES, a,
                     b + panels * p->panel_stride, c + panels * PANEL);
        }
    }
}

void KERNEL(tiles)(const sbi_product *product) {
    for (int64_t i = 0, height; i < product->m; i += height) {
        /* The last two strips share their rows evenly: a very low tile can't fill the pipeline. */
        const int64_t left = product->m - i;
        height = left >= 2 * TILE_ROWS ? TILE_ROWS : left > TILE_ROWS ? (left + 1) / 2 : left;
        const float *a = product->a.data + i * product->a.row;
        float *c = product->c.data + i * product->c.row;
        switch (height) {
        case 1: run_strip(product, 1, a, c); break;
        case 2: run_strip(product, 2, a, c); break;
        case 3: run_strip(product, 3, a, c); break;
#if TILE_ROWS > 4
        case 4: run_strip(product, 4, a, c); break;
#endif
#if TILE_ROWS > 5
        case 5: run_strip(product, 5, a, c); break;
#endif
        default: run_strip(product, TILE_ROWS, a, c);
        }
    }
}
