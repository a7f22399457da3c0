/* The convolution's register tiles. As in tiles.c, a strip of A's rows stays in L1 while b's panels
 * stream past it, but A is found through two tables of offsets. */
#include "cpu/kernels/conv.h"

#include "cpu/kernels/tile.h"

/* The rows of a strip, and two that the next strip will want. */
typedef struct strip {
    const float *row[TILE_ROWS], *ahead[2];
} strip;

INLINE void step(tile *t, int rows, int vectors, bool lanewise, const strip *s, int64_t offset,
                 const float *b) {
    vf factors[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        factors[v] = vf_load(b + v * LANES);
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            const float *a = s->row[i] + offset;
            const vf x = lanewise ? vf_load(a + v * LANES) : vf_splat(*a);
            t->chain[i][v] = tile_fma(x, factors[v], t->chain[i][v]);
        }
    }
}

/* A total is never -0, so a bias of +0 changes nothing. */
INLINE void finish(const tile *t, int rows, int vectors, float *totals, bool first, bool last,
                   const float *bias) {
    UNROLL
    for (int v = 0; v < vectors; v++) {
        const vf term = last && bias ? vf_load(bias + v * LANES) : vf_splat(0);
        UNROLL
        for (int i = 0; i < rows; i++) {
            float *at = totals + i * PANEL + v * LANES;
            const vf total = (first ? vf_splat(0) : vf_load(at)) + t->chain[i][v];
            vf_store(at, last ? vf_canonical(total + term) : total);
        }
    }
}

INLINE void run_tile(const sbi_conv_block *p, int rows, int vectors, bool lanewise,
                     const strip *given, const float *b, float *totals) {
    const strip s = *given;
    const int64_t *steps = p->steps, *const end = steps + p->k;
    tile t;
    tile_zero(&t, rows, vectors);
    UNROLL
    for (int i = 0; i < rows * PANEL; i += LINE) {
        prefetch_l1(totals, i);
    }
    while (end - steps >= LINE) {
        prefetch_l2(s.ahead[0], steps[0]);
        prefetch_l2(s.ahead[1], steps[0]);
#pragma GCC unroll 4
        for (int k = 0; k < LINE; k++, steps++, b += PANEL) {
            step(&t, rows, vectors, lanewise, &s, *steps, b);
        }
    }
    for (; steps != end; steps++, b += PANEL) {
        step(&t, rows, vectors, lanewise, &s, *steps, b);
    }
    const float *bias = p->biased ? b : NULL;
    if (p->last) {
        finish(&t, rows, vectors, totals, p->first, true, bias);
    } else {
        finish(&t, rows, vectors, totals, p->first, false, bias);
    }
}

/* Each shape of tile is a function, so that its loop has the registers to itself. */
typedef void tile_function(const sbi_conv_block *p, const strip *s, const float *b, float *totals);

#define DEFINE_TILE(name, rows, vectors, lanewise)                                                 \
    static void name(const sbi_conv_block *p, const strip *s, const float *b, float *totals) {     \
        if ((vectors) <= TILE_VECTORS) {                                                           \
            run_tile(p, rows, vectors, lanewise, s, b, totals);                                    \
        }                                                                                          \
    }
#define DEFINE_WIDTH(vectors)                                                                      \
    DEFINE_TILE(high_##vectors, TILE_ROWS, vectors, false)                                         \
    DEFINE_TILE(low_##vectors, LOW_ROWS, vectors, false)                                           \
    DEFINE_TILE(lanewise_##vectors, TILE_ROWS, vectors, true)
#define LIST_WIDTH(vectors) {high_##vectors, low_##vectors, lanewise_##vectors},
#define WIDTHS(X) X(1) X(2) X(3) X(4)

WIDTHS(DEFINE_WIDTH)

enum {
    HIGH,
    LOW,
    LANEWISE
};

static tile_function *const tile_functions[][3] = {WIDTHS(LIST_WIDTH)};

/* Rows past the last repeat it. */
INLINE const float *row_at(const sbi_conv_block *p, int64_t i) {
    return p->a + p->rows[sbi_min(i, p->m - 1)];
}

static void tiles(const sbi_conv_block *p) {
    for (int64_t i = 0, rows; i < p->m; i += rows) {
        const int kind = p->lanewise ? LANEWISE : wants_low(p->m - i) ? LOW : HIGH;
        rows = kind == LOW ? LOW_ROWS : TILE_ROWS;
        strip s;
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            s.row[r] = row_at(p, i + r);
        }
        for (int64_t j = 0; j * PANEL < p->n; j++) {
            const int64_t vectors = sbi_ceil_div(sbi_min(PANEL, p->n - j * PANEL), LANES);
            const int64_t next = 2 * j < TILE_ROWS ? i + rows + 2 * j : i;
            s.ahead[0] = row_at(p, next);
            s.ahead[1] = row_at(p, next + 1);
            tile_functions[vectors - 1][kind](p, &s, p->b + j * p->b_panel,
                                              p->totals + j * p->totals_panel + i * PANEL);
        }
    }
}

const struct sbi_conv_kernels KERNEL(conv_kernels) = {tiles, KERNEL(conv_planes),
                                                      KERNEL(conv_move)};
