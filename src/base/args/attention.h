/* The attention primitive, forward and backward. docs/numerics.md gives the formulas.
 *
 * Views are (batch..., heads, time, width), with the same batch axes, and float32 but for the mask.
 * Head h of q uses head h / (heads / key heads) of k and v. There is at least one query and one
 * element in a row of v; the keys and the width of q and k may be 0. */
#ifndef SBI_BASE_ARGS_ATTENTION_H
#define SBI_BASE_ARGS_ATTENTION_H

#include "base/backend.h"

struct sbi_attention_args {
    sbi_view q, k, v;
    const sbi_view *mask, *bias; /* NULL, or (batch..., heads, queries, keys) */
    bool has_scale;
    double scale;
    /* If causal, query i sees no key past i + diagonal, and with a window above 0, none before
     * i + diagonal + 1 - window. */
    bool causal;
    int64_t diagonal, window;

    /* The forward pass writes these and the backward pass reads them. `statistics` is in C order,
     * (batch..., heads, 2, queries): each query's greatest score (0 in place of -inf), then the sum
     * of its weights. The forward pass may be given NULL. */
    sbi_view out;
    const sbi_view *statistics;

    /* The result's gradient, which selects the backward pass; there is then at least one key. */
    const sbi_view *grad;
    /* NULL where not wanted. The first three have their inputs' shapes and a last stride of 1. The
     * bias's is in C order and holds +0 on entry: (batch..., heads, queries, keys), or with 1 for
     * the queries to have it summed over them. */
    const sbi_view *grad_q, *grad_k, *grad_v, *grad_bias;
};

#endif
