/* The inside of a model, and making one from a config and tensors. */
#ifndef SBI_LLM_MODEL_H
#define SBI_LLM_MODEL_H

#include "llm/arena.h"
#include "samebits/llm.h"
#include "tensor/tensor.h"

typedef struct sbi_llm_part {
    sb_packed *matrix;
    sb_dtype dtype;           /* the matrix's */
    sb_tensor *weight, *bias; /* float32; the first is a norm's */
} sbi_llm_part;

struct sb_llm {
    atomic_long references;
    sbi_llm_config config;
    const sbi_device *device;
    int isa;
    sbi_llm_part *parts;
    sbi_llm_arena arena;
    sb_tensor *frequencies; /* NULL without a rope */
    uint64_t weight_bytes;

    /* A loader sets these, and the model frees them. Without a tokenizer, tokens have no text. */
    sb_tokenizer *tokenizer;
    char *name, *folder, *revision;
    sb_llm_file *files;
    int64_t file_count;
};

/* A model without weights. Put every one that its config calls for before running it. */
sb_status sbi_llm_create(sb_context *context, sb_llm **out, const sbi_llm_config *config);

/* Sets the part of a matrix that starts at (input, output), or of a vector that starts at `output`.
 * `block` is on any device. A matrix keeps its blocks' type: float32, float16 or bfloat16. */
sb_status sbi_llm_put(sb_context *context, sb_llm *model, sbi_llm_slot slot, int64_t input,
                      int64_t output, const sb_tensor *block);

/* The layer is ignored for a role that the model has once. */
sbi_llm_part *sbi_llm_part_of(const sb_llm *model, sbi_llm_role role, int64_t layer);

/* Begins a call, which must run where the model lives. */
sb_status sbi_llm_call_begin(sbi_call *call, sb_context *context, const sb_llm *model);

/* Fails unless all are in the vocabulary. `name` is for the message. */
sb_status sbi_llm_check_tokens(const sb_llm *model, const char *name, const int64_t *tokens,
                               int64_t count);

#endif
