/* Attention and rotary position embedding. docs/numerics.md gives the bits.
 *
 * Inputs have any element type and any strides, and results are float32. A result or a gradient
 * that these functions allocate follows the storage order of the input that it belongs to: if q is
 * (batch, time, heads, dim) storage seen through a transposed view, then so is the result, and
 * transposing it back and merging the heads copies nothing. */
#ifndef SAMEBITS_ATTENTION_H
#define SAMEBITS_ATTENTION_H

#include "tensor.h"

/* All zeros but `size` are the defaults. */
typedef struct sb_attention_options {
    size_t size;
    /* NULL, or tensors that broadcast to (batch, heads, queries, keys). */
    const sb_tensor *mask; /* bool; true is visible */
    const sb_tensor *bias; /* added to the scaled scores; -FLT_MAX or below masks the key */
    double scale;          /* read only if `has_scale`; the default is 1 / sqrt(dim) */
    int64_t window;        /* with `causal`, a query sees only its last `window` keys; 0 for all */
    bool has_scale;
    bool causal;   /* query i sees the keys up to i + keys - queries... */
    bool top_left; /* ...or with this, as in PyTorch, up to i */
} sb_attention_options;

/* softmax(q k^T * scale + bias) v, in memory that is linear in the length.
 *
 *     q       (batch, heads, queries, dim)
 *     k       (batch, key heads, keys, dim)
 *     v       (batch, key heads, keys, value dim)
 *     result  (batch, heads, queries, value dim)
 *
 * Each run of heads / key heads consecutive heads shares a key head. There may be any number of
 * batch axes, which k and v may broadcast, and without any the heads may be left out too.
 *
 * A masked key changes no bit, whatever it holds and wherever it sits, so padded, packed, chunked
 * and cached runs equal the plain one. A query that sees no key gives +0. q, k, v and the bias have
 * gradients. */
SB_API sb_status sb_attention(sb_context *context, sb_tensor **out, const sb_tensor *q,
                              const sb_tensor *k, const sb_tensor *v,
                              const sb_attention_options *options);

/* All zeros but `size` are the defaults. */
typedef struct sb_rotary_options {
    size_t size;
    /* NULL for 0, 1, 2, ... along the time axis. Otherwise integers, whose last axis matches x's
     * time and whose others match x's first axes or are 1, such as (time) or (batch, time). */
    const sb_tensor *positions;
    const sb_tensor *inv_freq; /* NULL, or (rotary_dim / 2) frequencies to use instead of base's */
    int64_t offset;            /* added to every position */
    int64_t rotary_dim;        /* how many of a row's first elements turn; even, or 0 for all */
    double base;               /* pair i has the frequency base^(-2i / rotary_dim); 0 for 10000 */
    bool interleaved;          /* pair i is elements (2i, 2i + 1), not (i, i + rotary_dim / 2) */
} sb_rotary_options;

/* Turns each pair of x (..., time, dim) by its row's position times its frequency. `out` may be x
 * itself. Only x has a gradient. */
SB_API sb_status sb_rotary(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_rotary_options *options);

#endif
