/* The kernels of rotary embedding, which attention's table points to. */
#ifndef SBI_CPU_ROTARY_KERNELS_H
#define SBI_CPU_ROTARY_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

/* Tables have room for whole vectors. */
#define SBI_ROTARY_PADDING 16

/* Rows with contiguous elements: row i is at to + to_offsets[i] and from + from_offsets[i], and has
 * the factors at factors + 2 * i * pitch. */
typedef struct sbi_rotation {
    float *to;
    const float *from, *factors;
    const int64_t *to_offsets, *from_offsets;
    int64_t rows, pairs, dim, pitch;
    bool interleaved;
} sbi_rotation;

typedef struct sbi_rotary_kernels {
    void (*frequencies)(float *to, int64_t pairs, float base);
    /* A row's factors: cosines, and `pitch` further on, sines times `sign`. If interleaved, each
     * comes twice, and the first of the two sines is negated. */
    void (*factors)(float *to, int64_t pitch, const float *frequencies, int64_t pairs,
                    float position, float sign, bool interleaved);
    void (*rotate)(const sbi_rotation *rotation);
} sbi_rotary_kernels;

#endif
