/* Known tokens, reported as if they had been drawn. */
#ifndef SBI_LLM_SCORE_H
#define SBI_LLM_SCORE_H

#include "samebits/llm.h"

/* sb_llm_score, with a step for each token but the first. A step has no text, and the callback's
 * answer is ignored. */
sb_status sbi_llm_rate(sb_context *context, const sb_llm *model, sb_tokens tokens,
                       int64_t alternative_count, sb_llm_callback callback, void *user);

#endif
