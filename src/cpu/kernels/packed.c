/* The kernels of a packed product, other than its tiles. */
#include "cpu/kernels/packed.h"

#include "math/arithmetic.h"

enum {
    AHEAD_BYTES = 512,
    PREFETCHES = LANES < LINE /* where each load is a whole line, the hardware does better alone */
};

/* `count` panels, each `apart` panels from the one before. */
INLINE void row_block(vf totals[][TILE_VECTORS], int count, sb_dtype dtype, const float *a,
                      const char *b, int64_t apart, int64_t depth) {
    const int row_bytes = panel_row_bytes(dtype);
    vf chains[SBI_STREAMS_A_ROW][TILE_VECTORS];
    UNROLL
    for (int i = 0; i < count * TILE_VECTORS; i++) {
        chains[i / TILE_VECTORS][i % TILE_VECTORS] = vf_splat(0);
    }
    for (int64_t k = 0; k < depth; k++, b += row_bytes) {
        const vf x = vf_splat(a[k]);
        UNROLL
        for (int j = 0; j < count; j++) {
            vf factors[TILE_VECTORS];
            load_panel_row(factors, b + j * apart, dtype);
            UNROLL
            for (int line = 0; PREFETCHES && line < row_bytes; line += LINE_BYTES) {
                prefetch_l1((const void *)(b + j * apart), (AHEAD_BYTES + line) / 4);
            }
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++) {
                chains[j][v] = vf_fma(x, factors[v], chains[j][v]);
            }
        }
    }
    UNROLL
    for (int i = 0; i < count * TILE_VECTORS; i++) {
        totals[i / TILE_VECTORS][i % TILE_VECTORS] += chains[i / TILE_VECTORS][i % TILE_VECTORS];
    }
}

INLINE void row_panels(float *out, int count, sb_dtype dtype, const float *a, const char *b,
                       int64_t apart, int64_t depth) {
    const int row_bytes = panel_row_bytes(dtype);
    vf totals[SBI_STREAMS_A_ROW][TILE_VECTORS];
    UNROLL
    for (int i = 0; i < count * TILE_VECTORS; i++) {
        totals[i / TILE_VECTORS][i % TILE_VECTORS] = vf_splat(0);
    }
    for (int64_t k = 0; k < depth; k += SBI_DOT_BLOCK) {
        row_block(totals, count, dtype, a + k, b + k * row_bytes, apart * depth * row_bytes,
                  sbi_min(SBI_DOT_BLOCK, depth - k));
    }
    UNROLL
    for (int i = 0; i < count * TILE_VECTORS; i++) {
        vf_store(out + i / TILE_VECTORS * apart * PANEL + i % TILE_VECTORS * LANES,
                 totals[i / TILE_VECTORS][i % TILE_VECTORS]);
    }
}

/* Each stream is a share of the panels, so it never jumps. */
INLINE void row_of(float *totals, const float *a, const char *b, sb_dtype dtype, int64_t k,
                   int64_t count) {
    const int64_t share = count / SBI_STREAMS_A_ROW, bytes = k * panel_row_bytes(dtype);
    for (int64_t j = 0; j < share; j++) {
        row_panels(totals + j * PANEL, SBI_STREAMS_A_ROW, dtype, a, b + j * bytes, share, k);
    }
    for (int64_t j = share * SBI_STREAMS_A_ROW; j < count; j++) {
        row_panels(totals + j * PANEL, 1, dtype, a, b + j * bytes, 0, k);
    }
}

static void row(float *totals, const float *a, const void *b, sb_dtype dtype, int64_t k,
                int64_t count) {
    switch (dtype) {
    case SB_FLOAT16: row_of(totals, a, b, SB_FLOAT16, k, count); break;
    case SB_BFLOAT16: row_of(totals, a, b, SB_BFLOAT16, k, count); break;
    default: row_of(totals, a, b, SB_FLOAT32, k, count);
    }
}

INLINE void widen_as(float *to, const char *b, sb_dtype dtype, int64_t k) {
    for (int64_t i = 0; i < k; i++) {
        vf x[TILE_VECTORS];
        load_panel_row(x, b + i * panel_row_bytes(dtype), dtype);
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++) {
            vf_store(to + i * PANEL + v * LANES, x[v]);
        }
    }
}

static void widen(float *to, const void *b, sb_dtype dtype, int64_t k) {
    if (dtype == SB_FLOAT16) {
        widen_as(to, b, SB_FLOAT16, k);
    } else {
        widen_as(to, b, SB_BFLOAT16, k);
    }
}

/* `vectors` vectors of columns from j, each of `lanes`. Adding -0 changes no value. */
INLINE void finish_columns(const sbi_finish *f, int64_t j, int vectors, int lanes, bool adds) {
    const float *from = f->from.data + j, *addend = adds ? f->addend.data + j : from;
    float *to = f->to.data + j;
    const int64_t m = f->m, from_row = f->from.row, addend_row = f->addend.row, to_row = f->to.row;
    const bool relu = f->relu;
    vf bias[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        bias[v] = f->bias ? vf_load_n(f->bias + j + v * LANES, lanes) : vf_splat(-0.0f);
    }
    for (int64_t i = 0; i < m; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            vf x = vf_load(from + i * from_row + v * LANES) + bias[v];
            if (adds) {
                x += vf_load_n(addend + i * addend_row + v * LANES, lanes);
            }
            if (relu) {
                x = vf_relu(x);
            }
            vf_store_n(to + i * to_row + v * LANES, vf_canonical(x), lanes);
        }
    }
}

static void finish(const sbi_finish *f) {
    int64_t j = 0;
    for (; j + PANEL <= f->n; j += PANEL) {
        if (f->addend.data) {
            finish_columns(f, j, TILE_VECTORS, LANES, true);
        } else {
            finish_columns(f, j, TILE_VECTORS, LANES, false);
        }
    }
    for (; j < f->n; j += LANES) {
        finish_columns(f, j, 1, (int)sbi_min(LANES, f->n - j), f->addend.data != NULL);
    }
}

static void load(float *to, int64_t pitch, sbi_matrix from, int64_t m, int64_t n) {
    for (int64_t i = 0; i < m; i++) {
        const float *line = from.data + i * from.row;
        for (int64_t j = 0; j < pitch; j += LANES) {
            const vf x = from.column == 0 ? vf_splat(*line)
                         : j + LANES <= n ? vf_load(line + j)
                         : j < n          ? vf_load_part(line + j, (int)(n - j))
                                          : vf_splat(0);
            vf_store(to + i * pitch + j, x);
        }
    }
}

static void add_integers(float *totals, int64_t pitch, const float *chains, int64_t m, bool first) {
    for (int64_t i = 0; i < m; i++) {
        UNROLL
        for (int j = 0; j < PANEL; j += LANES) {
            float *at = totals + i * pitch + j;
            const vu total = first ? vu_splat(0) : vf_to_bits(vf_load(at));
            vf_store(at, vf_from_bits(total + (vu)vf_to_integers(vf_load(chains + i * PANEL + j))));
        }
    }
}

const struct sbi_packed_kernels KERNEL(packed_kernels) = {
    KERNEL(packed_tiles), row, widen, finish, load, add_integers};
