/* AVX-512: 32 registers of 16 floats. See simd.h. */
#include <immintrin.h>

#include "math/bits.h"

#define LANES 16
#define TILE_ROWS 6
#define TILE_VECTORS 4

typedef __m512 vf;
typedef __m512d vd;
typedef uint32_t vu __attribute__((vector_size(64)));
typedef int32_t vi __attribute__((vector_size(64)));
typedef __mmask16 vm;

INLINE vm vf_differs(vf a, vf b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_NEQ_UQ);
}

INLINE vm vf_greater(vf a, vf b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
}

INLINE vm vu_test(vu a, vu b) {
    return _mm512_test_epi32_mask((__m512i)a, (__m512i)b);
}

INLINE vf vf_select(vm m, vf yes, vf no) {
    return _mm512_mask_mov_ps(no, m, yes);
}

INLINE vm vm_or(vm a, vm b) {
    return _kor_mask16(a, b);
}

INLINE vm vm_but(vm a, vm b) {
    return _kandn_mask16(b, a);
}

INLINE uint32_t vm_bits(vm m) {
    return m;
}

INLINE vf vf_splat(float x) {
    return _mm512_set1_ps(x);
}

INLINE vf vf_fma(vf a, vf b, vf c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE vf vf_canonical(vf x) {
    return _mm512_mask_mov_ps(x, _mm512_cmp_ps_mask(x, x, _CMP_UNORD_Q),
                              (vf)_mm512_set1_epi32(SBI_NAN_BITS));
}

INLINE __mmask16 first_lanes(int lanes) {
    return (__mmask16)((1u << lanes) - 1);
}

INLINE vf vf_load_part(const float *from, int lanes) {
    return _mm512_maskz_loadu_ps(first_lanes(lanes), from);
}

INLINE void vf_store_part(float *to, vf x, int lanes) {
    _mm512_mask_storeu_ps(to, first_lanes(lanes), x);
}

/* Transposes the 4x4 blocks within 128-bit quarters, then the grid of quarters. */
INLINE void vf_transpose(vf x[LANES]) {
    UNROLL
    for (int i = 0; i < 16; i += 4) {
        const vd low01 = (vd)_mm512_unpacklo_ps(x[i], x[i + 1]);
        const vd high01 = (vd)_mm512_unpackhi_ps(x[i], x[i + 1]);
        const vd low23 = (vd)_mm512_unpacklo_ps(x[i + 2], x[i + 3]);
        const vd high23 = (vd)_mm512_unpackhi_ps(x[i + 2], x[i + 3]);
        x[i] = (vf)_mm512_unpacklo_pd(low01, low23);
        x[i + 1] = (vf)_mm512_unpackhi_pd(low01, low23);
        x[i + 2] = (vf)_mm512_unpacklo_pd(high01, high23);
        x[i + 3] = (vf)_mm512_unpackhi_pd(high01, high23);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        const vf low01 = _mm512_shuffle_f32x4(x[i], x[i + 4], 0x44);
        const vf high01 = _mm512_shuffle_f32x4(x[i], x[i + 4], 0xee);
        const vf low23 = _mm512_shuffle_f32x4(x[i + 8], x[i + 12], 0x44);
        const vf high23 = _mm512_shuffle_f32x4(x[i + 8], x[i + 12], 0xee);
        x[i] = _mm512_shuffle_f32x4(low01, low23, 0x88);
        x[i + 4] = _mm512_shuffle_f32x4(low01, low23, 0xdd);
        x[i + 8] = _mm512_shuffle_f32x4(high01, high23, 0x88);
        x[i + 12] = _mm512_shuffle_f32x4(high01, high23, 0xdd);
    }
}

INLINE vd vd_splat(double x) {
    return _mm512_set1_pd(x);
}

INLINE vd vd_mul_add(vd a, vd b, vd c) {
    return _mm512_fmadd_pd(a, b, c);
}

INLINE vf vf_unzip(vf a, vf b, bool odd) {
    const __m512i even =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_ps(a, _mm512_add_epi32(even, _mm512_set1_epi32(odd)), b);
}

#define STREAMS 1

INLINE void vf_stream(float *to, vf x) {
    _mm512_stream_ps(to, x);
}

INLINE void vf_stream_finish(void) {
    _mm_sfence();
}

INLINE vf vf_sqrt(vf x) {
    return _mm512_sqrt_ps(x);
}

INLINE vf vf_larger(vf a, vf b) {
    return _mm512_max_ps(a, b);
}

INLINE vi vi_larger(vi a, vi b) {
    return (vi)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE vf vf_smaller(vf a, vf b) {
    return _mm512_min_ps(a, b);
}

INLINE vi vi_smaller(vi a, vi b) {
    return (vi)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

INLINE vf vf_lookup(const float table[8], vu index) {
    return _mm512_permutexvar_ps((__m512i)index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
}

INLINE float vf_fold(vf x) {
    const __m256 eight = _mm512_castps512_ps256(x) + _mm512_extractf32x8_ps(x, 1);
    const __m128 four = _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

INLINE vm vm_and(vm a, vm b) {
    return _kand_mask16(a, b);
}

INLINE vm vf_equal(vf a, vf b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

INLINE vm vf_at_least(vf a, vf b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
}

INLINE vm vi_equal(vi a, vi b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

INLINE vm vi_greater(vi a, vi b) {
    return _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b);
}
