/* A pass through a model, for the rows of any number of sequences. */
#ifndef SBI_LLM_FORWARD_H
#define SBI_LLM_FORWARD_H

#include "llm/attend.h"

/* The most tokens of prompts in one pass, and the most rows of logits held at once. */
#define SBI_LLM_CHUNK 512
#define SBI_LLM_ROWS 64

/* Fills the spans' caches, and gives the final norm's result for the wanted rows, in order, or NULL
 * if there are none. A failure harms no position before a span's start. */
sb_status sbi_llm_forward(const sbi_call *call, sb_tensor **hidden, const sb_llm *model,
                          sbi_span *spans, int64_t count);

/* The logits of some of those rows. */
sb_status sbi_llm_head(sb_context *context, sb_tensor **logits, const sb_llm *model,
                       const sb_tensor *hidden);

#endif
