/* Rotary embedding: a position's sines and cosines, and turning rows by them. */
#include "cpu/kernels/attention.h"

#include "math/pow.h"
#include "math/sincos.h"

static void frequencies(float *to, int64_t pairs, float base) {
    for (int64_t i = 0; i < pairs; i += LANES) {
        vf exponents;
        for (int lane = 0; lane < LANES; lane++) {
            exponents[lane] = (float)(i + lane) / (float)pairs;
        }
        vf_store(to + i, vf_splat(1) / vf_pow(vf_splat(base), exponents));
    }
}

/* Each lane twice, the first times `sign`. */
INLINE void store_twice(float *to, vf x, float sign) {
    const vf first = x * vf_splat(sign);
    for (int lane = 0; lane < LANES; lane++) {
        to[2 * lane] = first[lane];
        to[2 * lane + 1] = x[lane];
    }
}

static void factors(float *to, int64_t pitch, const float *frequencies, int64_t pairs,
                    float position, float sign, bool interleaved) {
    for (int64_t i = 0; i < pairs; i += LANES) {
        vf sine, cosine;
        vf_sincos(vf_splat(position) * vf_load(frequencies + i), &sine, &cosine);
        sine *= vf_splat(sign);
        if (interleaved) {
            store_twice(to + 2 * i, cosine, 1);
            store_twice(to + pitch + 2 * i, sine, -1);
        } else {
            vf_store(to + i, cosine);
            vf_store(to + pitch + i, sine);
        }
    }
}

/* A vector's worth of pairs whose elements are `apart`, or of elements whose pairs are adjacent. */
INLINE void turn(float *to, const float *from, vf cosine, vf sine, int64_t apart, bool interleaved,
                 int lanes) {
    const vf a = vf_load_n(from, lanes);
    if (interleaved) {
        const vf partners = (vf)((vq)a << 32 | (vq)a >> 32);
        vf_store_n(to, vf_canonical(vf_fma(a, cosine, partners * sine)), lanes);
        return;
    }
    const vf b = vf_load_n(from + apart, lanes);
    vf_store_n(to, vf_canonical(vf_fma(a, cosine, -(b * sine))), lanes);
    vf_store_n(to + apart, vf_canonical(vf_fma(b, cosine, a * sine)), lanes);
}

INLINE void rotate_rows(sbi_rotation r, bool interleaved) {
    const int64_t turned = 2 * r.pairs, n = interleaved ? turned : r.pairs;
    for (int64_t i = 0; i < r.rows; i++) {
        float *to = r.to + r.to_offsets[i];
        const float *from = r.from + r.from_offsets[i];
        const float *cosines = r.factors + 2 * i * r.pitch, *sines = cosines + r.pitch;
        int64_t j = 0;
        for (; j + LANES <= n; j += LANES) {
            turn(to + j, from + j, vf_load(cosines + j), vf_load(sines + j), n, interleaved, LANES);
        }
        if (j < n) {
            turn(to + j, from + j, vf_load(cosines + j), vf_load(sines + j), n, interleaved,
                 (int)(n - j));
        }
        if (turned < r.dim && to != from) {
            memcpy(to + turned, from + turned, (size_t)(r.dim - turned) * sizeof *to);
        }
    }
}

static void rotate(const sbi_rotation *rotation) {
    if (rotation->interleaved) {
        rotate_rows(*rotation, true);
    } else {
        rotate_rows(*rotation, false);
    }
}

const sbi_rotary_kernels KERNEL(rotary_kernels) = {frequencies, factors, rotate};
