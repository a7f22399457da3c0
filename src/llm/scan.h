/* The logits of tokens that are all known, in batched passes and bounded memory. */
#ifndef SBI_LLM_SCAN_H
#define SBI_LLM_SCAN_H

#include "llm/forward.h"

/* Gets up to SBI_LLM_ROWS rows, in C order; the first is that of tokens[row]. */
typedef sb_status (*sbi_llm_visitor)(void *state, const sbi_call *call, const sb_tensor *logits,
                                     int64_t row);

/* Visits the rows from `first` on, in order. The tokens have been checked. */
sb_status sbi_llm_scan(const sbi_call *call, const sb_llm *model, sb_tokens tokens, int64_t first,
                       sbi_llm_visitor visitor, void *state);

#endif
