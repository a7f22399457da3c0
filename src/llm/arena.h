/* One block of host memory for all of a model's matrices. Apart, most would be too small to lie in
 * huge pages, and decoding would lose a tenth of its speed to address translation. */
#ifndef SBI_LLM_ARENA_H
#define SBI_LLM_ARENA_H

#include "llm/config.h"
#include "ops/fused.h"

/* Starts as {0}. The matrices keep `block` alive by themselves. */
typedef struct sbi_llm_arena {
    sb_tensor *block;
    int64_t used;
} sbi_llm_arena;

/* sbi_packed_create for one of the config's matrices. The first gives the arena its type, and one
 * of another type has memory of its own, as all have on a GPU. */
sb_status sbi_llm_arena_pack(sb_context *context, sb_packed **out, sbi_llm_arena *arena,
                             const sbi_llm_config *config, sbi_llm_role role, sb_dtype dtype);

#endif
