/* Rotary embedding. A thread takes a pair, or an element past the pairs, in several rows of one
 * position. No other thread touches those, so x may be the output. */
#include "gpu/kernels/elements.h"
#include "gpu/kernels/rotary_params.h"
#include "math/pow.h"
#include "math/sincos.h"

/* Without positions, their strides make a row's offset its time. */
INLINE float angle_of(const rotary_params *p, GLOBAL const int64_t *positions,
                      GLOBAL const float *frequencies, int64_t row, int64_t pair) {
    const int64_t at = locate(&p->rows, &p->positions, row);
    const uint64_t position =
        (uint64_t)(p->has_positions ? positions[at] : at) + (uint64_t)p->offset;
    const float frequency = p->has_frequencies
                                ? frequencies[p->frequency_offset + pair * p->frequency_step]
                                : 1.0f / vf_pow(p->base, float_of((uint64_t)pair, INT64) /
                                                             float_of((uint64_t)p->pairs, INT64));
    return float_of(position, INT64) * frequency;
}

KERNEL(rotary_pairs, ROTARY_THREADS, rotary_params, GLOBAL float *out, GLOBAL const float *x,
       GLOBAL const int64_t *positions, GLOBAL const float *frequencies) {
    const int64_t index = GROUP * ROTARY_THREADS + THREAD, slots = p.dim - p.pairs;
    const int64_t line = quotient(index, slots), slot = index - line * slots;
    const int64_t part = quotient(line, p.rows.count), row = line - part * p.rows.count;
    const int64_t first = part * ROTARY_EACH, count = p.repeats - first;
    if (count <= 0) {
        return;
    }
    const bool turns = slot < p.pairs;
    const int64_t column = !turns ? slot + p.pairs : p.interleaved ? 2 * slot : slot;
    const int64_t apart = !turns ? 0 : p.interleaved ? 1 : p.pairs;
    x += locate(&p.rows, &p.x, row) + first * p.x_repeat + column * p.x_column;
    out += locate(&p.rows, &p.out, row) + first * p.out_repeat + column * p.out_column;
    float sine = 0.0f, cosine = 0.0f, a[ROTARY_EACH], b[ROTARY_EACH];
    if (turns) {
        vf_sincos(angle_of(&p, positions, frequencies, row, slot), &sine, &cosine);
        sine *= p.sign;
    }
    UNROLL
    for (int i = 0; i < ROTARY_EACH; i++) {
        a[i] = i < count ? x[i * p.x_repeat] : 0.0f;
        b[i] = i < count ? x[i * p.x_repeat + apart * p.x_column] : 0.0f;
    }
    UNROLL
    for (int i = 0; i < ROTARY_EACH; i++) {
        if (i < count) {
            out[i * p.out_repeat] =
                turns ? vf_canonical(vf_fma(a[i], cosine, -(b[i] * sine))) : a[i];
        }
        if (i < count && turns) {
            out[i * p.out_repeat + apart * p.out_column] =
                vf_canonical(vf_fma(b[i], cosine, a[i] * sine));
        }
    }
}
