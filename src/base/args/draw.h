/* The draw primitive: random elements, each a function of the generator and its position i in C
 * order. word[j] is word j % 4 of Philox4x32-10 at the counter (j / 4, stream) under the key seed,
 * and u[j] is (word[j] >> 8) * 2^-24. */
#ifndef SBI_BASE_ARGS_DRAW_H
#define SBI_BASE_ARGS_DRAW_H

#include "base/backend.h"
#include "samebits/random.h"

typedef enum sbi_draw_kind {
    SBI_DRAW_UNIFORM, /* y = fma(u[i], b - a, a), or a unless y < b */
    SBI_DRAW_NORMAL,  /* fma(z[i], b, a), where Box-Muller turns each pair of u into one of z */
    SBI_DRAW_DROPOUT, /* u[i] < a ? +0 : x[i] * (1 / (1 - a)) */
    SBI_DRAW_GUMBEL,  /* x[i] - log(-log(((word[i] >> 8) | 1) * 2^-24)) */
    SBI_DRAW_INTEGERS /* low + (word[2i] + 2^32 word[2i + 1]) % span, modulo 2^64 */
} sbi_draw_kind;

struct sbi_draw_args {
    sbi_draw_kind kind;
    sb_generator generator;
    sbi_view out;      /* int64 for integers, and otherwise float32 */
    const sbi_view *x; /* NULL, or any type in out's shape; it may be the very view that out is */
    /* Rounded to float32. Then, unless fan is 0, both are multiplied by sqrt(spread / fan). */
    double a, b;
    int spread;
    uint64_t fan;
    int64_t low;
    uint64_t span;
};

#endif
