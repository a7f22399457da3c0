/* Checking a generation without generating. */
#ifndef SBI_LLM_REPLAY_H
#define SBI_LLM_REPLAY_H

#include "samebits/llm.h"

/* The result that generating would have given if its draws had been `tokens`, by one batched pass
 * in bounded memory. drawn[i] gets what the sampler really draws after the prompt and tokens[0..i).
 *
 * The result stops where the sequence finishes, so its token_count may be under `count`, and only
 * that many of `drawn` are set. Its finish is SB_LLM_UNFINISHED if the tokens run out first. A bad
 * prompt or option, or a token outside the vocabulary, is SB_ERROR_VALUE. */
sb_status sbi_llm_replay(sb_context *context, sb_llm_result **result, int64_t *drawn,
                         const sb_llm *model, const sb_llm_prompt *prompt,
                         const sb_llm_options *options, const int64_t *tokens, int64_t count);

#endif
