/* Reading config.json and generation_config.json. */
#ifndef SBI_LLM_LOADER_CONFIG_H
#define SBI_LLM_LOADER_CONFIG_H

#include "formats/json/json.h"
#include "llm/config.h"

/* A missing field has transformers' default. A setting that would change the results, and that we
 * can't follow, is SB_ERROR_UNSUPPORTED. Call these between sbi_decimal_enter and its leave. */
sb_status sbi_model_read_config(sbi_llm_config *config, const json_t *root);

/* Takes the begin and end tokens from either file, where it has them. */
sb_status sbi_model_read_tokens(sbi_llm_config *config, const json_t *root);

#endif
