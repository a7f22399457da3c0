/* The register tiles of a packed product. */
#include "cpu/kernels/packed.h"
#include "cpu/kernels/tile.h"

enum {
    TURN = 4 /* the steps of k between prefetches */
};

/* The next block is fetched as several streams, since a core draws more from memory that way. */
typedef struct fetcher {
    uintptr_t at, pace, apart;
} fetcher;

INLINE int count_streams(sb_dtype dtype) {
    return TURN * panel_row_bytes(dtype) / LINE_BYTES;
}

INLINE void step(tile *t, int rows, sb_dtype dtype, const float *const *a, int64_t k,
                 const char *b) {
    vf factors[TILE_VECTORS];
    load_panel_row(factors, b, dtype);
    UNROLL
    for (int i = 0; i < rows; i++) {
        const vf x = vf_splat(a[i][k]);
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++) {
            t->chain[i][v] = tile_fma(x, factors[v], t->chain[i][v]);
        }
    }
}

INLINE void add_chains(const tile *t, int rows, const sbi_panel_block *p, int64_t top, bool first) {
    float *const all = p->totals;
    const sbi_row *own = p->rows + top;
    const int64_t pitch = p->pitch;
    UNROLL
    for (int i = 0; i < rows; i++) {
        float *totals = all + own[i].place * pitch;
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++) {
            const vf total = first ? vf_splat(0) : vf_load(totals + v * LANES);
            vf_store(totals + v * LANES, total + t->chain[i][v]);
        }
    }
}

INLINE void run_tile(const sbi_panel_block *p, int rows, sb_dtype dtype, const sbi_band *band,
                     int64_t top, fetcher *f) {
    const int row_bytes = panel_row_bytes(dtype);
    const float *a[TILE_ROWS];
    UNROLL
    for (int i = 0; i < rows; i++) {
        a[i] = p->a + p->rows[top + i].offset;
        __asm__("" : "+r"(a[i])); /* or the optimiser adds the parts again in the loop */
    }
    tile t;
    tile_zero(&t, rows, TILE_VECTORS);
    uintptr_t ahead = f->at;
    const uintptr_t pace = f->pace, apart = f->apart;
    for (const sbi_run *run = band->runs; run != band->end; run++) {
        const char *b = (const char *)p->b + run->k * row_bytes;
        intptr_t k = (intptr_t)run->offset; /* hidden below, so that all rows share one index */
        for (const int64_t end = k + run->length - TURN; k <= end; k += TURN, ahead += pace) {
            UNROLL
            for (int s = 0; s < count_streams(dtype); s++) {
                prefetch_bytes(ahead + (uintptr_t)s * apart);
            }
            UNROLL
            for (int s = 0; s < TURN; s++, b += row_bytes) {
                step(&t, rows, dtype, a, k + s, b);
            }
            __asm__("" : "+r"(k));
        }
#pragma GCC unroll 1
        for (; k < run->offset + run->length; k++, b += row_bytes) {
            step(&t, rows, dtype, a, k, b);
            __asm__("" : "+r"(k));
        }
    }
    f->at = ahead;
    if (p->first) {
        add_chains(&t, rows, p, top, true);
    } else {
        add_chains(&t, rows, p, top, false);
    }
}

/* Each shape of tile is a function, so that its loop has the registers to itself. */
typedef void tile_function(const sbi_panel_block *p, const sbi_band *band, int64_t top, fetcher *f);

#define DEFINE_TILE(name, rows, dtype)                                                             \
    static void name##_##rows(const sbi_panel_block *p, const sbi_band *band, int64_t top,         \
                              fetcher *f) {                                                        \
        if ((rows) <= TILE_ROWS) {                                                                 \
            run_tile(p, rows, dtype, band, top, f);                                                \
        }                                                                                          \
    }
#define DEFINE_HEIGHT(rows)                                                                        \
    DEFINE_TILE(float32, rows, SB_FLOAT32)                                                         \
    DEFINE_TILE(float16, rows, SB_FLOAT16)                                                         \
    DEFINE_TILE(bfloat16, rows, SB_BFLOAT16)
#define LIST_HEIGHT(rows) {float32_##rows, float16_##rows, bfloat16_##rows},
#define HEIGHTS(X) X(1) X(2) X(3) X(4) X(5) X(6)

HEIGHTS(DEFINE_HEIGHT)

static tile_function *const tile_functions[][3] = {HEIGHTS(LIST_HEIGHT)};

/* A row that starts inside a line shares that line with the panel before. */
INLINE void prefetch_rows(sbi_matrix x, int64_t top, int64_t rows) {
    for (int64_t i = top; x.data && i < top + rows; i++) {
        UNROLL
        for (int j = PANEL - 1; j >= 0; j -= LINE) {
            prefetch_l2(x.data, i * x.row + j);
        }
    }
}

static uint32_t count_strips(const sbi_band *band) {
    return ((uint32_t)band->m + TILE_ROWS - 1) / TILE_ROWS;
}

static fetcher plan_fetching(const sbi_panel_block *p) {
    uint32_t turns = 0;
    for (const sbi_band *band = p->bands; band < p->bands + p->band_count; band++) {
        for (const sbi_run *run = band->runs; run != band->end; run++) {
            turns += count_strips(band) * ((uint32_t)run->length / TURN);
        }
    }
    const uint32_t apart = (uint32_t)p->next_bytes / (uint32_t)count_streams(p->dtype);
    return (fetcher){p->next, turns > 0 ? (apart + turns - 1) / turns : 0, apart};
}

/* A band's strips share its rows evenly: a very low tile can't fill the pipeline. */
void KERNEL(packed_tiles)(const sbi_panel_block *p) {
    const int kind = p->dtype == SB_FLOAT32 ? 0 : p->dtype == SB_FLOAT16 ? 1 : 2;
    fetcher f = plan_fetching(p);
    int64_t top = 0;
    for (const sbi_band *band = p->bands; band < p->bands + p->band_count; band++) {
        const uint32_t strips = count_strips(band), m = (uint32_t)band->m;
        const uint32_t low = m / strips, high_strips = m % strips;
        for (uint32_t strip = 0; strip < strips; strip++) {
            const uint32_t rows = low + (strip < high_strips);
            prefetch_rows(p->wanted[0], top, rows);
            prefetch_rows(p->wanted[1], top, rows);
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): rows is 1 to TILE_ROWS
            tile_functions[rows - 1][kind](p, band, top, &f);
            top += rows;
        }
    }
}
