/* The main matmul kernel. A strip of a's rows stays in L1, read in place, while b's panels stream
 * past it from L2. */
#include "cpu/kernels/tile.h"

/* `ahead` is a row of a that the next strip will want. */
INLINE void run_tile(const sbi_product *p, int rows, int vectors, int last, const float *a,
                     const float *b, float *c, const float *ahead) {
    const int64_t a_row = p->a.row, a_column = p->a.column, b_row = p->b.row, depth = p->k;
    tile t;
    tile_zero(&t, rows, vectors);
    /* Processors drop prefetches that come in bursts, so k runs in stretches with a few between. */
    const int64_t stretch = depth / 16 * 2;
    int64_t k = 0;
    for (int i = 0; k < depth; i++) {
        UNROLL
        for (int j = 0; j < vectors * LANES; j += LINE) {
            prefetch_l1(c, i * p->c.row + j);
        }
        UNROLL
        for (int j = 0; j < 3; j++) {
            prefetch_l2(ahead, (3 * i + j) * LINE);
        }
        const int64_t end = i + 1 < rows && stretch > 0 ? k + stretch : depth;
#pragma GCC unroll 2
        for (; k < end; k++) {
            tile_step(&t, rows, vectors, last, a + k * a_column, a_row, b + k * b_row);
        }
    }
    if (p->accumulate) {
        tile_finish(&t, rows, vectors, last, c, p->c.row, true);
    } else {
        tile_finish(&t, rows, vectors, last, c, p->c.row, false);
    }
}

/* Each shape of tile is a function, so that its loop has the registers to itself. */
typedef void tile_function(const sbi_product *p, const float *a, const float *b, float *c,
                           const float *ahead, int last);

#define DEFINE_TILE(name, rows, vectors, lanes)                                                    \
    static void name(const sbi_product *p, const float *a, const float *b, float *c,               \
                     const float *ahead, int last) {                                               \
        (void)last;                                                                                \
        if ((rows) <= TILE_ROWS && (vectors) <= TILE_VECTORS) {                                    \
            run_tile(p, rows, vectors, lanes, a, b, c, ahead);                                     \
        }                                                                                          \
    }
#define DEFINE_HEIGHT(rows)                                                                        \
    DEFINE_TILE(whole_##rows, rows, TILE_VECTORS, LANES)                                           \
    DEFINE_TILE(edge_##rows##x1, rows, 1, last)                                                    \
    DEFINE_TILE(edge_##rows##x2, rows, 2, last)                                                    \
    DEFINE_TILE(edge_##rows##x3, rows, 3, last)                                                    \
    DEFINE_TILE(edge_##rows##x4, rows, 4, last)
#define LIST_HEIGHT(rows)                                                                          \
    {whole_##rows, edge_##rows##x1, edge_##rows##x2, edge_##rows##x3, edge_##rows##x4},
#define HEIGHTS(X) X(1) X(2) X(3) X(4) X(5) X(6)

HEIGHTS(DEFINE_HEIGHT)

/* By rows - 1, then by the vectors of a panel's edge, or 0 for a whole panel. */
static tile_function *const tile_functions[][5] = {HEIGHTS(LIST_HEIGHT)};

static void run_strip(const sbi_product *p, int64_t rows, int64_t rows_left, const float *a,
                      float *c) {
    tile_function *const *functions = tile_functions[rows - 1];
    const float *b = p->b.data;
    const int64_t panels = p->n / PANEL;
    for (int64_t j = 0; j < panels; j++) {
        const float *ahead = j < TILE_ROWS && rows + j < rows_left ? a + (rows + j) * p->a.row : a;
        functions[0](p, a, b + j * p->panel_stride, c + j * PANEL, ahead, LANES);
    }
    const int rest = (int)(p->n % PANEL), vectors = (rest + LANES - 1) / LANES;
    if (rest > 0) {
        functions[vectors](p, a, b + panels * p->panel_stride, c + panels * PANEL, a,
                           rest - (vectors - 1) * LANES);
    }
}

/* A single row takes several panels at once: one has too few chains, and streams too slowly. */
static void run_row(const sbi_product *p) {
    enum {
        PANELS = 4
    };
    sbi_product rest = *p;
    for (; rest.n >= PANELS * PANEL; rest.n -= PANELS * PANEL) {
        tile t[PANELS];
        UNROLL
        for (int j = 0; j < PANELS; j++) {
            tile_zero(&t[j], 1, TILE_VECTORS);
        }
        for (int64_t k = 0; k < p->k; k++) {
            UNROLL
            for (int j = 0; j < PANELS; j++) {
                tile_step(&t[j], 1, TILE_VECTORS, LANES, p->a.data + k * p->a.column, 0,
                          rest.b.data + j * p->panel_stride + k * p->b.row);
            }
        }
        UNROLL
        for (int j = 0; j < PANELS; j++) {
            tile_finish(&t[j], 1, TILE_VECTORS, LANES, rest.c.data + j * PANEL, 0, p->accumulate);
        }
        if (rest.n == PANELS * PANEL) {
            return;
        }
        rest.b.data += PANELS * p->panel_stride;
        rest.c.data += PANELS * PANEL;
    }
    run_strip(&rest, 1, 1, rest.a.data, rest.c.data);
}

void KERNEL(tiles)(const sbi_product *p) {
    if (p->m == 1) {
        run_row(p);
        return;
    }
    for (int64_t i = 0, rows; i < p->m; i += rows) {
        /* The last two strips share their rows evenly: a very low tile can't fill the pipeline. */
        const int64_t left = p->m - i;
        rows = left >= 2 * TILE_ROWS ? TILE_ROWS : left > TILE_ROWS ? (left + 1) / 2 : left;
        run_strip(p, rows, left, p->a.data + i * p->a.row, p->c.data + i * p->c.row);
    }
}
