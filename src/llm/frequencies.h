/* The rotary embedding's frequencies, scaled for a longer context. */
#ifndef SBI_LLM_FREQUENCIES_H
#define SBI_LLM_FREQUENCIES_H

#include "llm/config.h"
#include "samebits/tensor.h"

/* float32 (pairs). docs/numerics.md gives the formulas. */
sb_status sbi_rope_frequencies(sb_context *context, sb_tensor **out, const sbi_rope *rope,
                               int64_t pairs);

#endif
