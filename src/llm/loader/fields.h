/* The kinds of field that a config has. */
#ifndef SBI_LLM_LOADER_FIELDS_H
#define SBI_LLM_LOADER_FIELDS_H

#include "formats/json/json.h"
#include "llm/config.h"

/* SB_ERROR_UNSUPPORTED, with the message: "KEY" is VALUE, but samebits supports only WHAT. */
sb_status sbi_model_lack(const json_t *object, const char *key, const char *what);

/* A number that is positive and normal once it is rounded to float32. */
sb_status sbi_model_positive(const json_t *object, const char *key, sbi_json_need need,
                             float *value);

/* The rotary embedding's settings, in any release's spelling. `context` has been read. */
sb_status sbi_model_read_rope(sbi_llm_config *config, const json_t *root);

#endif
