/* Tiny decoders with generated weights, each of which continues a batch of prompts. The test
 * `llm_sweep` prints the oracle's digest for one that differs. A released one never changes. */
#ifndef SBI_VERIFY_DECODERS_H
#define SBI_VERIFY_DECODERS_H

#include "llm/config.h"
#include "samebits/llm.h"

typedef struct sbi_decoder {
    const char *key;
    uint32_t seed;
    sb_dtype dtype;
    sbi_llm_config config;
    /* SHA-256, for each request in turn, of its steps' digests as hexadecimal text, then of its
     * tokens, then of their log-probabilities. */
    const char *digest;
} sbi_decoder;

typedef struct sbi_decoder_request {
    sb_llm_prompt prompt;
    sb_llm_options options;
} sbi_decoder_request;

#define SBI_DECODERS 2
#define SBI_DECODER_REQUESTS 5

extern const sbi_decoder sbi_decoders[SBI_DECODERS];
extern const sbi_decoder_request sbi_decoder_requests[SBI_DECODER_REQUESTS];

/* A weight in host memory: [inputs, outputs] or a vector. NULL if the model has none there. */
sb_status sbi_decoder_weight(sb_tensor **out, const sbi_decoder *decoder, sbi_llm_slot slot);

sb_status sbi_decoder_create(sb_context *context, sb_llm **out, const sbi_decoder *decoder);

sb_status sbi_decoder_run(sb_context *context, const sbi_decoder *decoder,
                          char digest[SB_DIGEST_SIZE]);

#endif
