/* One query of a few heads against a block of keys, whose rows are read once, where they lie. They
 * mostly come from memory, so each loop asks for the rows that it will want next. */
#include "cpu/kernels/attention.h"

enum {
    AHEAD = 16, /* rows */
    MOST_ROWS = 4,
    MOST_VECTORS = 8
};

/* A vector of keys in each of `groups`, transposed a square at a time so that a lane is a key. */
INLINE void dot_keys(const sbi_product *p, int rows, int groups, int64_t j) {
    const int64_t stride = p->b.column;
    const float *q = p->a.data, *keys = p->b.data + j * stride;
    vf chains[SBI_FEW_ROWS];
    UNROLL
    for (int i = 0; i < rows * groups; i++) {
        chains[i] = vf_splat(0);
    }
    for (int64_t k = 0; k < p->k; k += LANES) {
        UNROLL
        for (int g = 0; g < groups; g++) {
            /* A line serves several squares, which share out the rows to ask for. */
            const int share = LANES * LANES / LINE, first = (int)(k % LINE) / LANES * share;
            UNROLL
            for (int i = 0; i < share; i++) {
                prefetch_l1(keys, (AHEAD + g * LANES + first + i) * stride + k);
            }
            vf square[LANES];
            vf_load_square(square, keys + g * LANES * stride + k, stride, LANES, LANES);
            UNROLL
            for (int c = 0; c < LANES; c++) {
                UNROLL
                for (int i = 0; i < rows; i++) {
                    vf *chain = &chains[g * rows + i];
                    *chain = vf_fma(vf_splat(q[i * SBI_DOT_BLOCK + k + c]), square[c], *chain);
                }
            }
        }
    }
    UNROLL
    for (int i = 0; i < rows * groups; i++) {
        vf_store(p->c.data + i % rows * p->c.row + j + i / rows * LANES, chains[i]);
    }
}

/* Returns how many keys it did. One or two chains can't hide an fma's latency. */
INLINE int64_t dot_rows(sbi_product p, int rows) {
    const int groups = rows <= 2 && LANES < 16 ? 2 : 1;
    int64_t j = 0;
    for (; j + groups * LANES <= p.n; j += groups * LANES) {
        dot_keys(&p, rows, groups, j);
    }
    return j;
}

void KERNEL(attention_row_dots)(const sbi_product *product) {
    sbi_product p = *product;
    int64_t done = 0;
    if (p.a.row == SBI_DOT_BLOCK && p.k % LANES == 0) {
        switch (p.m) {
        case 1: done = dot_rows(p, 1); break;
        case 2: done = dot_rows(p, 2); break;
        case 3: done = dot_rows(p, 3); break;
        case 4: done = dot_rows(p, 4); break;
        case 5: done = dot_rows(p, 5); break;
        case 6: done = dot_rows(p, 6); break;
        case 7: done = dot_rows(p, 7); break;
        default: done = dot_rows(p, SBI_FEW_ROWS);
        }
    }
    if (done < p.n) {
        p.n -= done;
        p.b = sbi_matrix_at(p.b, 0, done);
        p.c = sbi_matrix_at(p.c, 0, done);
        KERNEL(stream_columns)(&p);
    }
}

/* Takes the chains of `vectors` vectors from column j through keys [first, end). */
INLINE void weigh_columns(const sbi_product *p, int rows, int vectors, int last, int64_t j,
                          int64_t first, int64_t end) {
    const int64_t stride = p->b.row;
    vf chains[MOST_ROWS][MOST_VECTORS];
    UNROLL
    for (int i = 0; i < rows * vectors; i++) {
        chains[i / vectors][i % vectors] =
            vf_load(p->c.data + i / vectors * p->c.row + j + i % vectors * LANES);
    }
    for (int64_t k = first; k < end; k++) {
        const float *row = p->b.data + k * stride + j;
        UNROLL
        for (int v = 0; v < vectors; v++) {
            if (v * LANES % LINE == 0) {
                prefetch_l1(row, AHEAD * stride + v * LANES);
            }
            const vf x = vf_load_n(row + v * LANES, last);
            UNROLL
            for (int i = 0; i < rows; i++) {
                chains[i][v] = vf_fma(vf_splat(p->a.data[i * SBI_DOT_BLOCK + k]), x, chains[i][v]);
            }
        }
    }
    UNROLL
    for (int i = 0; i < rows * vectors; i++) {
        vf_store(p->c.data + i / vectors * p->c.row + j + i % vectors * LANES,
                 chains[i / vectors][i % vectors]);
    }
}

INLINE void weigh_band(sbi_product p, int rows, int64_t first, int64_t end) {
    const int wanted = rows == 1 ? 8 : rows == MOST_ROWS && TILE_VECTORS < 4 ? 2 : 4;
    const int vectors = wanted * LANES > 64 ? 64 / LANES : wanted;
    int64_t j = 0;
    for (; j + vectors * LANES <= p.n; j += vectors * LANES) {
        weigh_columns(&p, rows, vectors, LANES, j, first, end);
    }
    for (; j < p.n; j += LANES) {
        weigh_columns(&p, rows, 1, (int)sbi_min(LANES, p.n - j), j, first, end);
    }
}

/* Rows become lanes, so that all their chains run together. */
static void sum_rows(float *sums, const sbi_product *p) {
    for (int i = 0; i < p->m; i += LANES) {
        const int rows = (int)sbi_min(LANES, p->m - i);
        vf chain = vf_splat(0);
        for (int64_t k = 0; k < p->k; k += LANES) {
            vf square[LANES];
            vf_load_square(square, p->a.data + i * SBI_DOT_BLOCK + k, SBI_DOT_BLOCK, rows, LANES);
            UNROLL
            for (int c = 0; c < LANES; c++) {
                chain += square[c];
            }
        }
        vf_store_n(sums + i, chain, rows);
    }
}

void KERNEL(attention_row_products)(const sbi_product *product, float *sums) {
    memset(product->c.data, 0, (size_t)(product->m * product->c.row) * sizeof(float));
    const int64_t height = product->m > MOST_ROWS ? (product->m + 1) / 2 : product->m;
    for (int64_t first = 0; first < product->k; first += AHEAD) {
        const int64_t end = sbi_min(first + AHEAD, product->k);
        for (int64_t i = 0; i < product->m; i += height) {
            sbi_product p = *product;
            p.a.data += i * SBI_DOT_BLOCK;
            p.c.data += i * p.c.row;
            switch (sbi_min(height, p.m - i)) {
            case 1: weigh_band(p, 1, first, end); break;
            case 2: weigh_band(p, 2, first, end); break;
            case 3: weigh_band(p, 3, first, end); break;
            default: weigh_band(p, MOST_ROWS, first, end);
            }
        }
    }
    sum_rows(sums, product);
}
