/* From rows of logits to tokens, log-probabilities and digests. docs/numerics.md gives the bits. */
#ifndef SBI_LLM_SAMPLER_H
#define SBI_LLM_SAMPLER_H

#include "samebits/llm.h"
#include "tensor/tensor.h"

typedef struct sbi_choice {
    const sb_llm_options *options; /* checked ones; with NULL, only `logprob` is found */
    int64_t position;              /* of the new token, in its whole sequence */
    int64_t token;                 /* the one to rate; -1 becomes `drawn` */

    bool is_undrawable; /* after a failure: this row caused it */
    int64_t drawn;
    float logprob;
    char digest[SB_DIGEST_SIZE];
    int64_t alternative_count, alternatives[SB_LLM_MAX_ALTERNATIVES];
    float alternative_logprobs[SB_LLM_MAX_ALTERNATIVES];
} sbi_choice;

/* A step that borrows from the choice, and has no text or finish yet. */
static inline sb_llm_step sbi_step_of(const sbi_choice *choice, int64_t index) {
    return (sb_llm_step){.index = index,
                         .token = choice->token,
                         .logprob = choice->logprob,
                         .digest = choice->digest,
                         .text = "",
                         .alternative_count = choice->alternative_count,
                         .alternatives = choice->alternatives,
                         .alternative_logprobs = choice->alternative_logprobs};
}

/* Makes a choice for each row of a C-order matrix on any device. It is an error to draw from a row
 * whose greatest logit is not finite. */
sb_status sbi_llm_choose(const sbi_call *call, const sb_tensor *logits, sbi_choice *choices);

#endif
