/* A prompt and the tokens that have followed it. */
#ifndef SBI_LLM_SEQUENCE_H
#define SBI_LLM_SEQUENCE_H

#include "llm/model.h"
#include "llm/options.h"
#include "llm/sampler.h"
#include "llm/transcript.h"

typedef struct sbi_sequence {
    sb_llm_result result; /* first, so that it stands for the whole; its counts are always true */
    sbi_llm_settings settings;
    sbi_transcript transcript;
    sbi_bytes tokens; /* the prompt's, and then the new ones */
    sbi_bytes logprobs, digests;
} sbi_sequence;

/* Checks the prompt and the options. sb_llm_result_destroy frees a sequence. */
sb_status sbi_sequence_create(sbi_sequence **out, const sb_llm *model, const sb_llm_prompt *prompt,
                              const sb_llm_options *options);

static inline int64_t sbi_sequence_length(const sbi_sequence *sequence) {
    return sequence->result.prompt_token_count + sequence->result.token_count;
}

/* The most new tokens that it can come to have. */
int64_t sbi_sequence_limit(const sbi_sequence *sequence, const sb_llm *model);

/* Adds the chosen token, and describes it in all of `step` but `sequence`. A failure changes
 * nothing. */
sb_status sbi_sequence_add(sbi_sequence *sequence, const sb_llm *model, const sbi_choice *choice,
                           sb_llm_step *step);

/* Completes the result. */
sb_llm_result *sbi_sequence_close(sbi_sequence *sequence);

#endif
