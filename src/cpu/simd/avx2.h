/* AVX2 with FMA: 16 registers of 8 floats. See simd.h. */
#include <immintrin.h>

#include "math/bits.h"

#define LANES 8
#define TILE_ROWS 6
#define TILE_VECTORS 2

typedef __m256 vf;
typedef __m256d vd;

#include "cpu/simd/compare.h"

INLINE vf vf_select(vm m, vf yes, vf no) {
    return _mm256_blendv_ps(no, yes, (vf)m);
}

INLINE uint32_t vm_bits(vm m) {
    return (uint32_t)_mm256_movemask_ps((vf)m);
}

INLINE vf vf_splat(float x) {
    return _mm256_set1_ps(x);
}

INLINE vf vf_fma(vf a, vf b, vf c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE vf vf_canonical(vf x) {
    return _mm256_blendv_ps(x, (vf)_mm256_set1_epi32(SBI_NAN_BITS),
                            _mm256_cmp_ps(x, x, _CMP_UNORD_Q));
}

INLINE __m256i first_lanes(int lanes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(lanes), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE vf vf_load_part(const float *from, int lanes) {
    return _mm256_maskload_ps(from, first_lanes(lanes));
}

INLINE void vf_store_part(float *to, vf x, int lanes) {
    _mm256_maskstore_ps(to, first_lanes(lanes), x);
}

/* Transposes the 4x4 block in each 128-bit half. */
INLINE void transpose_halves(vf x[4]) {
    const vf low01 = _mm256_shuffle_ps(x[0], x[1], 0x44);
    const vf high01 = _mm256_shuffle_ps(x[0], x[1], 0xee);
    const vf low23 = _mm256_shuffle_ps(x[2], x[3], 0x44);
    const vf high23 = _mm256_shuffle_ps(x[2], x[3], 0xee);
    x[0] = _mm256_shuffle_ps(low01, low23, 0x88);
    x[1] = _mm256_shuffle_ps(low01, low23, 0xdd);
    x[2] = _mm256_shuffle_ps(high01, high23, 0x88);
    x[3] = _mm256_shuffle_ps(high01, high23, 0xdd);
}

INLINE void vf_transpose(vf x[LANES]) {
    transpose_halves(x);
    transpose_halves(x + 4);
    UNROLL
    for (int i = 0; i < 4; i++) {
        const vf low = _mm256_permute2f128_ps(x[i], x[i + 4], 0x20);
        x[i + 4] = _mm256_permute2f128_ps(x[i], x[i + 4], 0x31);
        x[i] = low;
    }
}

/* The loads cross the halves, which spares a third of the shuffles and half the registers. */
#define NARROW 4

INLINE void vf_load_narrow(vf x[NARROW], const float *from, int64_t stride) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        x[i] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from + i * stride)),
                                    _mm_loadu_ps(from + (i + 4) * stride), 1);
    }
    transpose_halves(x);
}

INLINE vd vd_splat(double x) {
    return _mm256_set1_pd(x);
}

INLINE vd vd_mul_add(vd a, vd b, vd c) {
    return _mm256_fmadd_pd(a, b, c);
}

INLINE vf vf_unzip(vf a, vf b, bool odd) {
    const vf mixed = odd ? _mm256_shuffle_ps(a, b, 0xdd) : _mm256_shuffle_ps(a, b, 0x88);
    return (vf)_mm256_permute4x64_pd((vd)mixed, 0xd8);
}

INLINE vf vf_sqrt(vf x) {
    return _mm256_sqrt_ps(x);
}

INLINE vf vf_larger(vf a, vf b) {
    return _mm256_max_ps(a, b);
}

INLINE vi vi_larger(vi a, vi b) {
    return (vi)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE vf vf_smaller(vf a, vf b) {
    return _mm256_min_ps(a, b);
}

INLINE vi vi_smaller(vi a, vi b) {
    return (vi)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE vf vf_lookup(const float table[8], vu index) {
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), (__m256i)index);
}

INLINE float vf_fold(vf x) {
    const __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}
