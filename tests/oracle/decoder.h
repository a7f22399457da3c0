/* The contract's decoder and sampler, one token at a time. */
#ifndef ORACLE_DECODER_H
#define ORACLE_DECODER_H

#include "oracle.h"

/* A matrix is [inputs][outputs]. Either field is NULL where the model has none. */
typedef struct oracle_weights {
    float *weight, *bias;
} oracle_weights;

typedef struct oracle_layer {
    oracle_weights attention_norm, qkv, output, mlp_norm, gate, up, down;
} oracle_layer;

typedef struct oracle_decoder {
    int64_t vocabulary, context, layer_count, width, inner, heads, key_heads, dim, window;
    const char *norm, *activation; /* names of operations */
    float eps;
    float theta;             /* 0 without a rope */
    float factor;            /* 0 without scaling */
    float low, high, length; /* 0 unless the scaling is llama3 */
    bool unscaled, scale_by_layer;
    oracle_weights embedding, positions, final_norm, head; /* a column for each token or position */
    oracle_layer layers[4];
} oracle_decoder;

/* The logits that follow `token`. `past` has room for layer_count rows of q, k and v at each
 * position, and holds those of the earlier calls. The caller frees the result. */
float *oracle_decode(const oracle_decoder *model, float *past, int64_t position, int64_t token);

typedef struct oracle_sampling {
    float temperature, top_p;
    int64_t top_k;
    uint64_t seed;
} oracle_sampling;

/* The token at `position`, and its log-probability. */
int64_t oracle_sample(const float *logits, int64_t count, oracle_sampling how, int64_t position,
                      float *logprob);

#endif
