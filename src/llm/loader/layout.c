#include "llm/loader/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"

typedef enum share {
    WHOLE,
    QUERIES,
    KEYS,
    VALUES
} share;

/* A table of these ends with a NULL name. */
typedef struct module {
    const char *name;
    sbi_llm_role role;
    share share;
} module;

static const module gpt2[] = {{"wte", SBI_LLM_EMBEDDING},
                              {"wpe", SBI_LLM_POSITIONS},
                              {"ln_1", SBI_LLM_ATTENTION_NORM},
                              {"attn.c_attn", SBI_LLM_QKV},
                              {"attn.c_proj", SBI_LLM_OUTPUT},
                              {"ln_2", SBI_LLM_MLP_NORM},
                              {"mlp.c_fc", SBI_LLM_UP},
                              {"mlp.c_proj", SBI_LLM_DOWN},
                              {"ln_f", SBI_LLM_FINAL_NORM},
                              {"lm_head", SBI_LLM_HEAD},
                              {NULL}};

static const module llama[] = {{"embed_tokens", SBI_LLM_EMBEDDING},
                               {"input_layernorm", SBI_LLM_ATTENTION_NORM},
                               {"self_attn.q_proj", SBI_LLM_QKV, QUERIES},
                               {"self_attn.k_proj", SBI_LLM_QKV, KEYS},
                               {"self_attn.v_proj", SBI_LLM_QKV, VALUES},
                               {"self_attn.o_proj", SBI_LLM_OUTPUT},
                               {"post_attention_layernorm", SBI_LLM_MLP_NORM},
                               {"mlp.gate_proj", SBI_LLM_GATE},
                               {"mlp.up_proj", SBI_LLM_UP},
                               {"mlp.down_proj", SBI_LLM_DOWN},
                               {"norm", SBI_LLM_FINAL_NORM},
                               {"lm_head", SBI_LLM_HEAD},
                               {NULL}};

static bool is_gpt2(const sbi_llm_config *config) {
    return strcmp(config->architecture, "gpt2") == 0;
}

static sbi_wanted describe(const sbi_llm_config *c, const module *m, sbi_llm_slot slot) {
    slot.role = m->role == SBI_LLM_HEAD && c->tied ? SBI_LLM_EMBEDDING : slot.role;
    const sbi_llm_shape whole = sbi_llm_shape_of(c, slot.role);
    const int64_t queries = c->heads * c->head_dim, keys = c->key_heads * c->head_dim;
    const int64_t starts[] = {0, 0, queries, queries + keys};
    const int64_t outputs = m->share == WHOLE     ? whole.outputs
                            : m->share == QUERIES ? queries
                                                  : keys;
    sbi_wanted wanted = {slot, starts[m->share], 1, {outputs, 1}, true};
    if (!slot.is_bias && whole.inputs > 0) {
        wanted.ndim = 2;
        wanted.by_outputs = !is_gpt2(c) || m->role >= SBI_LLM_LAYER_ROLES;
        wanted.shape[wanted.by_outputs] = whole.inputs;
        wanted.shape[!wanted.by_outputs] = outputs;
    }
    return wanted;
}

static sb_status add(sbi_names *names, const sbi_llm_config *c, const module *m, int64_t layer,
                     bool is_bias) {
    char prefix[32] = "", name[96];
    if (m->role < SBI_LLM_LAYER_ROLES) {
        snprintf(prefix, sizeof prefix, "%s.%" PRId64 ".", is_gpt2(c) ? "h" : "layers", layer);
    }
    snprintf(name, sizeof name, "%s%s.%s", prefix, m->name, is_bias ? "bias" : "weight");
    sbi_wanted *wanted = sbi_alloc(sizeof *wanted);
    if (!wanted) {
        return SB_ERROR_MEMORY;
    }
    *wanted = describe(c, m, (sbi_llm_slot){m->role, layer, is_bias});
    const sb_status status = sbi_names_add(names, name, wanted);
    if (status != SB_OK) {
        sbi_free(wanted);
    }
    return status;
}

sb_status sbi_model_list_wanted(sbi_names *wanted, const sbi_llm_config *config) {
    for (const module *m = is_gpt2(config) ? gpt2 : llama; m->name; m++) {
        const bool has_bias = sbi_llm_shape_of(config, m->role).has_bias;
        for (int64_t i = 0; i < (m->role < SBI_LLM_LAYER_ROLES ? config->layers : 1); i++) {
            SBI_TRY(add(wanted, config, m, i, false));
            SBI_TRY(has_bias ? add(wanted, config, m, i, true) : SB_OK);
        }
    }
    return SB_OK;
}

const char *sbi_model_short_name(const char *name) {
    static const char *const prefixes[] = {"transformer.", "model."};
    for (size_t i = 0; i < SBI_COUNT(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) {
            return name + strlen(prefixes[i]);
        }
    }
    return name;
}

bool sbi_model_is_buffer(const char *name) {
    static const char *const endings[] = {".attn.bias", ".attn.masked_bias", "rotary_emb.inv_freq"};
    for (size_t i = 0; i < SBI_COUNT(endings); i++) {
        const size_t length = strlen(name), size = strlen(endings[i]);
        if (length >= size && strcmp(name + length - size, endings[i]) == 0) {
            return true;
        }
    }
    return false;
}
