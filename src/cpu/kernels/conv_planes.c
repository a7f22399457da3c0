/* The tiles of a pointwise convolution. They are matmul's, but few rows share each block of b, so
 * they also fetch the next block from memory while they work. */
#include "cpu/kernels/conv.h"
#include "cpu/kernels/tile.h"

enum {
    A_AHEAD = 2,
    B_AHEAD = 3
};

typedef struct place {
    const float *a[TILE_ROWS], *b;
    float *c, bias[TILE_ROWS];
    int rows, lanes;                /* that are live; the lanes are the last vector's */
    const float *a_ahead, *b_ahead; /* the first of a few rows that will be wanted */
    int64_t b_ahead_step;           /* along them, for every LINE steps of k */
} place;

INLINE void step(tile *t, int rows, int vectors, const float *const *a, int64_t k, const float *b) {
    vf factors[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        factors[v] = vf_load(b + v * LANES);
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        const vf x = vf_splat(a[i][k]);
        UNROLL
        for (int v = 0; v < vectors; v++) {
            t->chain[i][v] = vf_fma(x, factors[v], t->chain[i][v]);
        }
    }
}

INLINE void finish(const tile *t, int rows, int vectors, bool edge, const place *at, int64_t c_row,
                   bool first, bool last) {
    float *const c = at->c;
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            if (!edge || i < at->rows) {
                const int lanes = edge && v == vectors - 1 ? at->lanes : LANES;
                float *to = c + i * c_row + v * LANES;
                const vf total = (first ? vf_splat(0) : vf_load_n(to, lanes)) + t->chain[i][v];
                vf_store_n(to, last ? vf_canonical(total + vf_splat(at->bias[i])) : total, lanes);
            }
        }
    }
}

INLINE void run_tile(const sbi_conv_planes *p, const place *at, int rows, int vectors, bool edge) {
    const float *a[TILE_ROWS], *b = at->b;
    tile t;
    tile_zero(&t, rows, vectors);
    UNROLL
    for (int i = 0; i < rows; i++) {
        a[i] = at->a[i];
        UNROLL
        for (int j = 0; j < PANEL; j += LINE) {
            prefetch_l1(at->c, i * p->c.row + PANEL + LINE - 1 + j);
        }
    }
    int64_t k = 0;
    for (int64_t along = 0; k + LINE <= p->k; along += at->b_ahead_step) {
        UNROLL
        for (int i = 0; i < B_AHEAD; i++) {
            prefetch_l2(at->b_ahead, i * p->next.row + along);
        }
        UNROLL
        for (int i = 0; i < A_AHEAD; i++) {
            prefetch_l2(at->a_ahead, i * p->a.row + k);
        }
#pragma GCC unroll 4
        for (int i = 0; i < LINE; i++, k++, b += PANEL) {
            step(&t, rows, vectors, a, k, b);
        }
    }
    for (; k < p->k; k++, b += PANEL) {
        step(&t, rows, vectors, a, k, b);
    }
    if (edge || !p->last) {
        finish(&t, rows, vectors, edge, at, p->c.row, p->first, p->last);
    } else if (p->first) {
        finish(&t, rows, vectors, edge, at, p->c.row, true, true);
    } else {
        finish(&t, rows, vectors, edge, at, p->c.row, false, true);
    }
}

typedef void tile_function(const sbi_conv_planes *p, const place *at);

#define DEFINE_TILE(name, rows, vectors, edge)                                                     \
    static __attribute__((noinline)) void name(const sbi_conv_planes *p, const place *at) {        \
        if ((vectors) <= TILE_VECTORS) {                                                           \
            run_tile(p, at, rows, vectors, edge);                                                  \
        }                                                                                          \
    }

DEFINE_TILE(high, TILE_ROWS, TILE_VECTORS, false)
DEFINE_TILE(low, LOW_ROWS, TILE_VECTORS, false)
DEFINE_TILE(edge_1, TILE_ROWS, 1, true)
DEFINE_TILE(edge_2, TILE_ROWS, 2, true)
DEFINE_TILE(edge_3, TILE_ROWS, 3, true)
DEFINE_TILE(edge_4, TILE_ROWS, 4, true)

static tile_function *const edges[] = {edge_1, edge_2, edge_3, edge_4};

void KERNEL(conv_planes)(const sbi_conv_planes *p) {
    const int64_t panels = sbi_ceil_div(p->n, PANEL), strips = sbi_ceil_div(p->m, TILE_ROWS);
    /* The next block's rows are spread evenly over the tiles, counting in 256ths of one. */
    const int64_t share = sbi_min(B_AHEAD << 8, (p->next_k << 8) / (panels * strips));
    int64_t fetched = 0;
    place at = {.b_ahead_step = sbi_ceil_div(p->n + LINE, sbi_max(1, p->k / LINE))};
    for (int64_t i = 0; i < p->m; i += at.rows) {
        at.rows = (int)sbi_min(p->m - i, wants_low(p->m - i) ? LOW_ROWS : TILE_ROWS);
        UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            const int64_t row = sbi_min(i + r, p->m - 1);
            at.a[r] = p->a.data + row * p->a.row;
            at.bias[r] = p->bias.data ? p->bias.data[row * p->bias.row] : 0;
        }
        tile_function *whole = at.rows == TILE_ROWS  ? high
                               : at.rows == LOW_ROWS ? low
                                                     : edges[TILE_VECTORS - 1];
        for (int64_t j = 0; j < panels; j++, fetched += share) {
            const int columns = (int)sbi_min(PANEL, p->n - j * PANEL), full = (columns - 1) / LANES;
            const int64_t next = i + (j * A_AHEAD < TILE_ROWS ? at.rows + j * A_AHEAD : 0);
            at.b = p->b + j * p->b_panel;
            at.c = p->c.data + i * p->c.row + j * PANEL;
            at.lanes = columns - full * LANES;
            at.a_ahead = p->a.data + sbi_min(next, p->m - 1) * p->a.row;
            at.b_ahead = p->next.data + sbi_min(fetched >> 8, p->next_k - 1) * p->next.row;
            (columns == PANEL ? whole : edges[full])(p, &at);
        }
    }
}
