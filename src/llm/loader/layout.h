/* What transformers calls each weight, and how it stores it. */
#ifndef SBI_LLM_LOADER_LAYOUT_H
#define SBI_LLM_LOADER_LAYOUT_H

#include "formats/names.h"
#include "llm/config.h"

/* A tensor that the files must hold. */
typedef struct sbi_wanted {
    sbi_llm_slot slot;
    int64_t output; /* where it starts, among the slot's outputs */
    int ndim;
    int64_t shape[2];
    bool by_outputs; /* it is [outputs, inputs], not the reverse */
    bool found;

} sbi_wanted;

/* Maps each short name to an sbi_wanted; a tied head is a second name for the embedding. Clear
 * `wanted` with sbi_free, always. */
sb_status sbi_model_list_wanted(sbi_names *wanted, const sbi_llm_config *config);

/* A name without the "transformer." or "model." that a file may put before it. */
const char *sbi_model_short_name(const char *name);

/* Whether a tensor is a mask or a table that old releases saved, and that nothing reads. */
bool sbi_model_is_buffer(const char *name);

#endif
