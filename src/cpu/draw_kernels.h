/* The kernels behind the draw primitive. They work on pieces of a stream's words. */
#ifndef SBI_CPU_DRAW_KERNELS_H
#define SBI_CPU_DRAW_KERNELS_H

#include "base/args/draw.h"

/* The words in a piece: a power of two, and a multiple of four vectors. */
#define SBI_DRAW_PIECE 1024

/* n float32 results from a piece's words; `x` may be `to`, or NULL if the kind reads none. */
typedef void sbi_draw_line(float *to, const float *x, const uint32_t *words, int64_t n, float a,
                           float b);

struct sbi_draw_kernels {
    /* The first n words of a piece, rounded up to four vectors. */
    void (*words)(uint32_t to[SBI_DRAW_PIECE], sb_generator generator, uint64_t piece, int64_t n);
    sbi_draw_line *lines[SBI_DRAW_INTEGERS]; /* by kind */
};

#endif
