/* A decoder's sizes and settings, and the weights that they call for. */
#ifndef SBI_LLM_CONFIG_H
#define SBI_LLM_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "base/args/map_ops.h"

#define SBI_LLM_MAX_END_TOKENS 64

typedef enum sbi_rope_kind {
    SBI_ROPE_NONE, /* positions have a learned embedding instead */
    SBI_ROPE_PLAIN,
    SBI_ROPE_LINEAR,
    SBI_ROPE_LLAMA3
} sbi_rope_kind;

typedef struct sbi_rope {
    sbi_rope_kind kind;
    float theta, factor;
    float low, high, original_length; /* llama3's */
} sbi_rope;

/* Sizes are positive, key_heads divides heads, and head_dim is even if there is a rope. */
typedef struct sbi_llm_config {
    const char *architecture; /* a string that is never freed */
    int64_t vocabulary, context, layers, width, inner, heads, key_heads, head_dim;
    int64_t window; /* a query sees this many keys; 0 for all */
    float eps;
    sbi_rope rope;
    sbi_map_op activation;
    bool rms_norm; /* or else layer norm, which has a bias */
    bool gated;
    bool tied; /* the embedding is the head too */
    bool qkv_bias, output_bias, mlp_bias;
    bool unscaled, scale_by_layer; /* attention's scores */
    int64_t begin_token;           /* -1 for none */
    int64_t end_token_count, end_tokens[SBI_LLM_MAX_END_TOKENS];
} sbi_llm_config;

typedef enum sbi_llm_role {
    /* Each layer has these. */
    SBI_LLM_ATTENTION_NORM,
    SBI_LLM_QKV,
    SBI_LLM_OUTPUT,
    SBI_LLM_MLP_NORM,
    SBI_LLM_GATE,
    SBI_LLM_UP,
    SBI_LLM_DOWN,
    SBI_LLM_LAYER_ROLES,
    /* The model has these once. */
    SBI_LLM_EMBEDDING = SBI_LLM_LAYER_ROLES,
    SBI_LLM_POSITIONS,
    SBI_LLM_FINAL_NORM,
    SBI_LLM_HEAD,
    SBI_LLM_ROLES
} sbi_llm_role;

/* A matrix [inputs, outputs], in which an embedding has a column for each token; or, with no
 * inputs, a norm's weight [outputs]. With no outputs, the model lacks the role. */
typedef struct sbi_llm_shape {
    int64_t inputs, outputs;
    bool has_bias;
} sbi_llm_shape;

sbi_llm_shape sbi_llm_shape_of(const sbi_llm_config *config, sbi_llm_role role);

/* One weight or bias. The layer is 0 for a role that the model has once. */
typedef struct sbi_llm_slot {
    sbi_llm_role role;
    int64_t layer;
    bool is_bias;
} sbi_llm_slot;

#endif
