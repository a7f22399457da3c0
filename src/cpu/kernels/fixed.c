/* Q16.16 kernels. Integer sums are exact in any order, so the tiles may use float64 wherever it
 * holds every partial sum. */
#include "samebits/fixed.h"
#include "cpu/kernels/table.h"

enum {
    WIDTH = TILE_VECTORS * WIDE_LANES
};

/* At most 256 elements. Every encoding is exact in float64, but for 64-bit integers that are
 * encoded already. */
void KERNEL(fixed_encode)(void *to, sbi_line from, bool encoded, sbi_fixed_method method) {
    const double scale = encoded ? 1 : SB_FIXED_SCALE;
    if (method != SBI_FIXED_INTEGER) {
        double *values = to;
        KERNEL(to_double)(values, from);
        for (int64_t i = 0; i < from.n; i++) {
            values[i] = __builtin_trunc(values[i] * scale);
        }
    } else if (encoded && sb_dtype_size(from.dtype) == sizeof(int64_t)) {
        for (int64_t i = 0; i < from.n; i++) {
            ((int64_t *)to)[i] = ((const int64_t *)from.data)[i * from.stride];
        }
    } else {
        double values[SBI_DOT_BLOCK];
        KERNEL(to_double)(values, from);
        for (int64_t i = 0; i < from.n; i++) {
            ((int64_t *)to)[i] = (int64_t)(values[i] * scale);
        }
    }
}

INLINE vd step(const int64_t *a, vd b, vd chain, sbi_fixed_method method) {
    if (method == SBI_FIXED_INTEGER) {
        return (vd)((vq)chain + (vq)b * (uint64_t)*a);
    }
    double x;
    memcpy(&x, a, sizeof x);
    return vd_mul_add(vd_splat(x), b, chain);
}

INLINE vd add_chain(vd sum, vd chain, sbi_fixed_method method) {
    if (method == SBI_FIXED_ESTIMATE) {
        return sum + chain;
    }
    return (vd)((vq)sum +
                (method == SBI_FIXED_DOUBLE ? (vq) __builtin_convertvector(chain, vl) : (vq)chain));
}

INLINE void run(int64_t *sums, int64_t stride, const int64_t *a, const int64_t *b, int64_t depth,
                int64_t panels, sbi_fixed_method method) {
    for (int64_t panel = 0; panel < panels; panel++, sums += WIDTH) {
        vd chain[TILE_ROWS][TILE_VECTORS];
        UNROLL
        for (int i = 0; i < TILE_ROWS; i++) {
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++) {
                chain[i][v] = vd_splat(0);
                __builtin_prefetch(sums + i * stride + v * WIDE_LANES);
            }
        }
        for (int64_t k = 0; k < depth; k++, b += WIDTH) {
            UNROLL
            for (int i = 0; i < TILE_ROWS; i++) {
                UNROLL
                for (int v = 0; v < TILE_VECTORS; v++) {
                    chain[i][v] = step(a + i * SBI_DOT_BLOCK + k, vd_load(b + v * WIDE_LANES),
                                       chain[i][v], method);
                }
            }
        }
        UNROLL
        for (int i = 0; i < TILE_ROWS; i++) {
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++) {
                int64_t *at = sums + i * stride + v * WIDE_LANES;
                vd_store(at, add_chain(vd_load(at), chain[i][v], method));
            }
        }
    }
}

void KERNEL(fixed_tiles)(void *sums, int64_t stride, const void *a, const void *b, int64_t k,
                         int64_t panels, sbi_fixed_method method) {
    switch (method) {
    case SBI_FIXED_DOUBLE: run(sums, stride, a, b, k, panels, SBI_FIXED_DOUBLE); break;
    case SBI_FIXED_INTEGER: run(sums, stride, a, b, k, panels, SBI_FIXED_INTEGER); break;
    case SBI_FIXED_ESTIMATE: run(sums, stride, a, b, k, panels, SBI_FIXED_ESTIMATE); break;
    }
}
