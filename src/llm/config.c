#include "llm/config.h"

sbi_llm_shape sbi_llm_shape_of(const sbi_llm_config *c, sbi_llm_role role) {
    switch (role) {
    case SBI_LLM_QKV:
        return (sbi_llm_shape){c->width, (c->heads + 2 * c->key_heads) * c->head_dim, c->qkv_bias};
    case SBI_LLM_OUTPUT: return (sbi_llm_shape){c->heads * c->head_dim, c->width, c->output_bias};
    case SBI_LLM_GATE: return (sbi_llm_shape){c->width, c->gated ? c->inner : 0, c->mlp_bias};
    case SBI_LLM_UP: return (sbi_llm_shape){c->width, c->inner, c->mlp_bias};
    case SBI_LLM_DOWN: return (sbi_llm_shape){c->inner, c->width, c->mlp_bias};
    case SBI_LLM_EMBEDDING: return (sbi_llm_shape){c->width, c->vocabulary};
    case SBI_LLM_POSITIONS:
        return (sbi_llm_shape){c->width, c->rope.kind == SBI_ROPE_NONE ? c->context : 0};
    case SBI_LLM_HEAD: return (sbi_llm_shape){c->width, c->tied ? 0 : c->vocabulary};
    default: return (sbi_llm_shape){0, c->width, !c->rms_norm};
    }
}
