/* Few rows times a b whose rows are contiguous. b is read once, a band of rows at a time from left
 * to right, as the prefetchers like; between bands the chains wait in a buffer. */
#include "cpu/kernels/tile.h"

enum {
    BAND = 8
};

typedef struct band {
    const float *a; /* [depth][rows] */
    const float *b;
    int64_t b_row;
    int depth;
    bool starts, ends, accumulate;
} band;

INLINE void run_tile(const sbi_product *p, const band *s, int rows, int vectors, int last,
                     int64_t j, float *chains) {
    tile t;
    tile_zero(&t, rows, vectors);
    if (!s->starts) {
        UNROLL
        for (int i = 0; i < rows; i++) {
            UNROLL
            for (int v = 0; v < vectors; v++) {
                t.chain[i][v] = vf_load(chains + j * rows + (i * vectors + v) * LANES);
            }
        }
    }
    for (int k = 0; k < s->depth; k++) {
        tile_step(&t, rows, vectors, last, s->a + k * rows, 1, s->b + k * s->b_row + j);
    }
    if (s->ends) {
        tile_finish(&t, rows, vectors, last, p->c.data + j, p->c.row, s->accumulate);
        return;
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            vf_store(chains + j * rows + (i * vectors + v) * LANES, t.chain[i][v]);
        }
    }
}

INLINE void run(const sbi_product *p, int rows, float *chains) {
    const int vectors = rows <= TILE_ROWS ? TILE_VECTORS : TILE_VECTORS / 2;
    const int64_t n = p->n;
    for (int64_t k = 0; k < p->k; k += BAND) {
        float a[BAND * SBI_FEW_ROWS];
        const band s = {.a = a,
                        .b = p->b.data + k * p->b.row,
                        .b_row = p->b.row,
                        .depth = (int)sbi_min(BAND, p->k - k),
                        .starts = k % SBI_DOT_BLOCK == 0,
                        .ends = (k + BAND) % SBI_DOT_BLOCK == 0 || k + BAND >= p->k,
                        .accumulate = k >= SBI_DOT_BLOCK};
        for (int d = 0; d < s.depth; d++) {
            UNROLL
            for (int i = 0; i < rows; i++) {
                a[d * rows + i] = *sbi_matrix_at(p->a, i, k + d).data;
            }
        }
        int64_t j = 0;
        for (; j + vectors * LANES <= n; j += vectors * LANES) {
            run_tile(p, &s, rows, vectors, LANES, j, chains);
        }
        for (; j < n; j += LANES) {
            run_tile(p, &s, rows, 1, (int)sbi_min(LANES, n - j), j, chains);
        }
    }
}

void KERNEL(stream_rows)(const sbi_product *product, float *chains) {
    switch (product->m) {
    case 1: run(product, 1, chains); break;
    case 2: run(product, 2, chains); break;
    case 3: run(product, 3, chains); break;
    case 4: run(product, 4, chains); break;
    case 5: run(product, 5, chains); break;
    case 6: run(product, 6, chains); break;
    case 7: run(product, 7, chains); break;
    default: run(product, SBI_FEW_ROWS, chains);
    }
}
