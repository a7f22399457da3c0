/* What the kernels of packed products share; cpu/packed_kernels.h says what they do. */
#ifndef SBI_CPU_KERNELS_PACKED_H
#define SBI_CPU_KERNELS_PACKED_H

#include "cpu/kernels/table.h"
#include "cpu/packed_kernels.h"

#ifdef __aarch64__
#include <arm_neon.h>
#endif

enum {
    LINE_BYTES = 4 * LINE
};

INLINE int panel_row_bytes(sb_dtype dtype) {
    return PANEL * (dtype == SB_FLOAT32 ? 4 : 2);
}

/* Exact, but for a NaN's payload. */
INLINE vf vf_load_float16(const char *from) {
    typedef uint16_t halves __attribute__((vector_size(2 * LANES)));
    halves x;
    memcpy(&x, from, sizeof x);
#if LANES == 16 && defined(__AVX512F__)
    return _mm512_cvtph_ps((__m256i)x);
#elif LANES == 8 && defined(__F16C__)
    return _mm256_cvtph_ps((__m128i)x);
#elif LANES == 4 && defined(__aarch64__)
    return (vf)vcvt_f32_f16((float16x4_t)x);
#else
    const vu bits = __builtin_convertvector(x, vu), rest = bits & 0x7fff;
    const vu small = vf_to_bits(vf_from_integers((vi)rest) * 0x1p-24f);
    const vu large = (rest << 13) + vu_select(vi_greater((vi)rest, vi_splat(0x7bff)),
                                              vu_splat(0x70000000), vu_splat(0x38000000));
    return vf_from_bits((bits ^ rest) << 16 |
                        vu_select(vi_greater((vi)rest, vi_splat(0x3ff)), large, small));
#endif
}

/* One k of a panel. cpu/panels.c says how bfloat16 lies. */
INLINE void load_panel_row(vf row[TILE_VECTORS], const char *b, sb_dtype dtype) {
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++) {
        if (dtype == SB_FLOAT16) {
            row[v] = vf_load_float16(b + v * LANES * 2);
        } else if (dtype == SB_BFLOAT16) {
            vu pairs;
            memcpy(&pairs, b + v / 2 * LANES * 4, sizeof pairs);
            row[v] = vf_from_bits(v % 2 ? pairs & 0xffff0000 : pairs << 16);
        } else {
            memcpy(&row[v], b + v * LANES * 4, sizeof row[v]);
        }
    }
}

INLINE void prefetch_bytes(uintptr_t address) {
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

void KERNEL(packed_tiles)(const sbi_panel_block *p);

#endif
