/* The oracle's side of a decoder with generated weights. */
#ifndef TESTS_SUPPORT_DECODERS_H
#define TESTS_SUPPORT_DECODERS_H

#include "decoder.h"
#include "support/support.h"
#include "verify/decoders.h"

oracle_decoder *new_oracle_decoder(const sbi_decoder *decoder);
void free_oracle_decoder(oracle_decoder *model);

/* What the contract makes of a request that has no end tokens and no stop strings. */
typedef struct expected_text {
    int64_t prompt_count, count; /* the second includes the first */
    int64_t *tokens;
    float *logprobs;     /* of the new tokens */
    oracle_array logits; /* a row for each token but the last */
    char (*digests)[SB_DIGEST_SIZE];
} expected_text;

expected_text expect_text(const oracle_decoder *model, const sbi_decoder_request *request);
void free_expected_text(expected_text *text);

/* The result's tokens, log-probabilities and digests are the first `count` that were expected. */
void check_text(const sb_llm_result *result, const expected_text *expected, int64_t count);

#endif
