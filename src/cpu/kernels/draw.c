/* Philox with a counter in each lane, and the distributions over its words. */
#include "cpu/draw_kernels.h"
#include "cpu/kernels/table.h"
#include "math/philox.h"

/* to[i * count + j] = lane i of from[j]. */
INLINE void interleave(void *to, const vu *from, int count) {
    uint32_t apart[4 * LANES], together[4 * LANES];
    memcpy(apart, from, (size_t)count * sizeof *from);
#pragma GCC unroll 1
    for (int i = 0; i < LANES; i++) {
        for (int j = 0; j < count; j++) {
            together[i * count + j] = apart[j * LANES + i];
        }
    }
    memcpy(to, together, (size_t)count * sizeof *from);
}

static void fill_words(uint32_t to[SBI_DRAW_PIECE], sb_generator generator, uint64_t piece,
                       int64_t n) {
    const uint64_t first = piece * (SBI_DRAW_PIECE / 4); /* its lower half never carries */
    for (int64_t i = 0; i < n; i += 4 * LANES) {
        vu x[4] = {(vu)vi_lane_numbers() + ((uint32_t)first + (uint32_t)(i / 4)),
                   vu_splat((uint32_t)(first >> 32)), vu_splat((uint32_t)generator.stream),
                   vu_splat((uint32_t)(generator.stream >> 32))};
        vu_philox(x, (uint32_t)generator.seed, (uint32_t)(generator.seed >> 32));
        interleave(to + i, x, 4);
    }
}

static void uniform(float *to, const float *x, const uint32_t *words, int64_t n, float low,
                    float high) {
    (void)x;
    for (int64_t i = 0; i < n; i += LANES) {
        vf_store_n(to + i, vf_uniform(vu_load(words + i), low, high), (int)sbi_min(LANES, n - i));
    }
}

static void normal(float *to, const float *x, const uint32_t *words, int64_t n, float mean,
                   float std) {
    (void)x;
    float standard[SBI_DRAW_PIECE];
    for (int64_t i = 0; i < n; i += 2 * LANES) {
        const vf left = (vf)vu_load(words + i), right = (vf)vu_load(words + i + LANES);
        vf z[2];
        vf_normal_pair(z, (vu)vf_unzip(left, right, false), (vu)vf_unzip(left, right, true));
        interleave(standard + i, (const vu[]){(vu)z[0], (vu)z[1]}, 2);
    }
    for (int64_t i = 0; i < n; i += LANES) {
        vf_store_n(to + i, vf_fma(vf_load(standard + i), vf_splat(std), vf_splat(mean)),
                   (int)sbi_min(LANES, n - i));
    }
}

static void dropout(float *to, const float *x, const uint32_t *words, int64_t n, float p,
                    float unused) {
    (void)unused;
    const float scale = 1 / (1 - p);
    for (int64_t i = 0; i < n; i += LANES) {
        const int lanes = (int)sbi_min(LANES, n - i);
        vf_store_n(to + i, vf_dropout(vu_load(words + i), vf_load_n(x + i, lanes), p, scale),
                   lanes);
    }
}

static void gumbel(float *to, const float *x, const uint32_t *words, int64_t n, float a, float b) {
    (void)a, (void)b;
    for (int64_t i = 0; i < n; i += LANES) {
        const int lanes = (int)sbi_min(LANES, n - i);
        const vf sum = vf_load_n(x + i, lanes) + vf_gumbel(vu_load(words + i));
        vf_store_n(to + i, vf_canonical(sum), lanes);
    }
}

const struct sbi_draw_kernels KERNEL(draw_kernels) = {fill_words,
                                                      {[SBI_DRAW_UNIFORM] = uniform,
                                                       [SBI_DRAW_NORMAL] = normal,
                                                       [SBI_DRAW_DROPOUT] = dropout,
                                                       [SBI_DRAW_GUMBEL] = gumbel}};
