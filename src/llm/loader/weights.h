/* Loading model.safetensors, or the shards that its index names. */
#ifndef SBI_LLM_LOADER_WEIGHTS_H
#define SBI_LLM_LOADER_WEIGHTS_H

#include "llm/loader/folder.h"

/* Every header is checked against the model's config before any weight is read. */
sb_status sbi_model_load_weights(sb_context *context, sb_llm *model, sbi_model_files *files);

#endif
