/* SHA-256 blocks on the processor's own instructions, four rounds a step. w[t % 4] holds the four
 * schedule words of step t. */
#include "base/sha256_blocks.h"

#if defined(__x86_64__)
#include <immintrin.h>

static __m128i load(const void *from) {
    return _mm_loadu_si128(from);
}

void sbi_sha256_blocks_native(uint32_t state[8], const uint8_t *data, size_t blocks) {
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    __m128i abef = _mm_set_epi32((int)state[0], (int)state[1], (int)state[4], (int)state[5]);
    __m128i cdgh = _mm_set_epi32((int)state[2], (int)state[3], (int)state[6], (int)state[7]);
    for (; blocks > 0; blocks--, data += 64) {
        const __m128i abef_before = abef, cdgh_before = cdgh;
        __m128i w[4];
#pragma GCC unroll 16
        for (int t = 0; t < 16; t++) {
            if (t < 4) {
                w[t] = _mm_shuffle_epi8(load(data + 16 * t), big_endian);
            } else {
                const __m128i last = w[(t + 3) % 4];
                const __m128i partial =
                    _mm_add_epi32(_mm_sha256msg1_epu32(w[t % 4], w[(t + 1) % 4]),
                                  _mm_alignr_epi8(last, w[(t + 2) % 4], 4));
                w[t % 4] = _mm_sha256msg2_epu32(partial, last);
            }
            const __m128i words = _mm_add_epi32(w[t % 4], load(sbi_sha256_round_constants + 4 * t));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(words, words));
        }
        abef = _mm_add_epi32(abef, abef_before);
        cdgh = _mm_add_epi32(cdgh, cdgh_before);
    }
    _mm_storeu_si128((void *)state, _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1b));
    _mm_storeu_si128((void *)(state + 4), _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1b));
}

#elif defined(__aarch64__)
#include <arm_neon.h>

void sbi_sha256_blocks_native(uint32_t state[8], const uint8_t *data, size_t blocks) {
    uint32x4_t abcd = vld1q_u32(state), efgh = vld1q_u32(state + 4);
    for (; blocks > 0; blocks--, data += 64) {
        const uint32x4_t abcd_before = abcd, efgh_before = efgh;
        uint32x4_t w[4];
#pragma GCC unroll 16
        for (int t = 0; t < 16; t++) {
            if (t < 4) {
                w[t] = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(data + 16 * t)));
            } else {
                w[t % 4] = vsha256su1q_u32(vsha256su0q_u32(w[t % 4], w[(t + 1) % 4]),
                                           w[(t + 2) % 4], w[(t + 3) % 4]);
            }
            const uint32x4_t words =
                vaddq_u32(w[t % 4], vld1q_u32(sbi_sha256_round_constants + 4 * t));
            const uint32x4_t previous = abcd;
            abcd = vsha256hq_u32(abcd, efgh, words);
            efgh = vsha256h2q_u32(efgh, previous, words);
        }
        abcd = vaddq_u32(abcd, abcd_before);
        efgh = vaddq_u32(efgh, efgh_before);
    }
    vst1q_u32(state, abcd);
    vst1q_u32(state + 4, efgh);
}

#endif
