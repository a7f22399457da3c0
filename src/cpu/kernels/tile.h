/* A register tile of fma chains: `rows` rows by `vectors` vectors, both constants. Each lane is one
 * output, so the tile's shape can't change a bit. `last` is the live lanes of the last vector. */
#ifndef SBI_CPU_KERNELS_TILE_H
#define SBI_CPU_KERNELS_TILE_H

#include "cpu/kernels/table.h"

typedef struct tile {
    vf chain[SBI_FEW_ROWS][TILE_VECTORS];
} tile;

/* vf_fma. With AVX2's 16 registers nearly full, compilers would move the chains about, and load a
 * factor again for each of its uses, which costs a tenth of the speed. */
INLINE vf tile_fma(vf a, vf b, vf chain) {
#if LANES == 8 && defined(__FMA__)
    __asm__("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+x"(chain) : "x"(a), "x"(b));
    return chain;
#else
    return vf_fma(a, b, chain);
#endif
}

INLINE void tile_zero(tile *t, int rows, int vectors) {
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            t->chain[i][v] = vf_splat(0);
        }
    }
}

/* One k: a column of a against a row of b. */
INLINE void tile_step(tile *t, int rows, int vectors, int last, const float *a, int64_t a_row,
                      const float *b) {
    vf row[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        row[v] = vf_load_n(b + v * LANES, v == vectors - 1 ? last : LANES);
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        const vf x = vf_splat(a[i * a_row]);
        UNROLL
        for (int v = 0; v < vectors; v++) {
            t->chain[i][v] = tile_fma(x, row[v], t->chain[i][v]);
        }
    }
}

/* Ends a block: total = total + chain, where the total is +0 unless `accumulate`. */
INLINE void tile_finish(const tile *t, int rows, int vectors, int last, float *c, int64_t c_row,
                        bool accumulate) {
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            const int lanes = v == vectors - 1 ? last : LANES;
            float *at = c + i * c_row + v * LANES;
            const vf total = accumulate ? vf_load_n(at, lanes) : vf_splat(0);
            vf_store_n(at, vf_canonical(total + t->chain[i][v]), lanes);
        }
    }
}

#endif
