#include "llm/loader/config.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "llm/loader/fields.h"

enum {
    MOST_LAYERS = 1 << 10,
    MOST_HEADS = 1 << 12, /* and the widest head */
    LARGEST = 1 << 24     /* any other size; positions up to here are exact in float32 */
};

static sb_status read_size(const json_t *root, const char *key, int64_t most, int64_t *value) {
    return sbi_json_integer(root, key, SBI_JSON_OPTIONAL, 1, most, value);
}

static sb_status read_flag(const json_t *root, const char *key, bool *value) {
    return sbi_json_bool(root, key, SBI_JSON_OPTIONAL, value);
}

static sb_status need_flag(const json_t *root, const char *key, bool needed) {
    bool value = needed;
    SBI_TRY(read_flag(root, key, &value));
    return value == needed ? SB_OK : sbi_model_lack(root, key, needed ? "true" : "false");
}

static sb_status need_multiple(const char *key, int64_t value, const char *other, int64_t divisor) {
    if (value % divisor == 0) {
        return SB_OK;
    }
    return SBI_FAIL(SB_ERROR_FORMAT,
                    "\"%s\" is %" PRId64 ", but must be a multiple of %s, which is %" PRId64, key,
                    value, other, divisor);
}

static sb_status read_activation(sbi_llm_config *c, const json_t *root, const char *key) {
    static const struct {
        const char *name;
        sbi_map_op op;
    } known[] = {{"gelu", SBI_MAP_gelu},           {"gelu_new", SBI_MAP_gelu_tanh},
                 {"gelu_fast", SBI_MAP_gelu_tanh}, {"gelu_pytorch_tanh", SBI_MAP_gelu_tanh},
                 {"relu", SBI_MAP_relu},           {"silu", SBI_MAP_silu},
                 {"swish", SBI_MAP_silu}};
    const json_t *value = sbi_json_field(root, key);
    for (size_t i = 0; i < SBI_COUNT(known); i++) {
        if (sbi_json_is(value, known[i].name)) {
            c->activation = known[i].op;
            return SB_OK;
        }
    }
    return value ? sbi_model_lack(
                       root, key,
                       "gelu, gelu_new, gelu_fast, gelu_pytorch_tanh, relu, silu and swish")
                 : SB_OK;
}

/* The Llama family's names for the sizes. transformers lets them stand for GPT-2's too. */
static sb_status read_sizes(sbi_llm_config *c, const json_t *root) {
    SBI_TRY(read_size(root, "vocab_size", LARGEST, &c->vocabulary));
    SBI_TRY(read_size(root, "max_position_embeddings", LARGEST, &c->context));
    SBI_TRY(read_size(root, "num_hidden_layers", MOST_LAYERS, &c->layers));
    SBI_TRY(read_size(root, "hidden_size", LARGEST, &c->width));
    SBI_TRY(read_size(root, "num_attention_heads", MOST_HEADS, &c->heads));
    return read_flag(root, "tie_word_embeddings", &c->tied);
}

static sb_status read_gpt2(sbi_llm_config *c, const json_t *root) {
    *c = (sbi_llm_config){.vocabulary = 50257,
                          .context = 1024,
                          .layers = 12,
                          .width = 768,
                          .heads = 12,
                          .eps = 1e-5f,
                          .activation = SBI_MAP_gelu_tanh,
                          .tied = true,
                          .qkv_bias = true,
                          .output_bias = true,
                          .mlp_bias = true};
    SBI_TRY(read_size(root, "n_positions", LARGEST, &c->context));
    SBI_TRY(read_size(root, "n_layer", MOST_LAYERS, &c->layers));
    SBI_TRY(read_size(root, "n_embd", LARGEST, &c->width));
    SBI_TRY(read_size(root, "n_head", MOST_HEADS, &c->heads));
    SBI_TRY(read_sizes(c, root));
    SBI_TRY(need_multiple("n_embd", c->width, "\"n_head\"", c->heads));
    c->key_heads = c->heads;
    c->head_dim = c->width / c->heads;
    c->inner = 4 * c->width;
    SBI_TRY(read_size(root, "n_inner", LARGEST, &c->inner));
    bool scaled = true;
    SBI_TRY(read_flag(root, "scale_attn_weights", &scaled));
    c->unscaled = !scaled;
    SBI_TRY(read_flag(root, "scale_attn_by_inverse_layer_idx", &c->scale_by_layer));
    SBI_TRY(sbi_model_positive(root, "layer_norm_epsilon", SBI_JSON_OPTIONAL, &c->eps));
    return read_activation(c, root, "activation_function");
}

/* Key heads of 0 are as many as the heads, and so are those that the file gives as null. */
static sb_status read_family(sbi_llm_config *c, const json_t *root, int64_t vocabulary,
                             int64_t context, int64_t inner, int64_t key_heads) {
    *c = (sbi_llm_config){.vocabulary = vocabulary,
                          .context = context,
                          .layers = 32,
                          .width = 4096,
                          .inner = inner,
                          .heads = 32,
                          .eps = 1e-6f,
                          .activation = SBI_MAP_silu,
                          .rms_norm = true,
                          .gated = true};
    SBI_TRY(read_sizes(c, root));
    SBI_TRY(read_size(root, "intermediate_size", LARGEST, &c->inner));
    c->key_heads =
        key_heads && !json_object_get(root, "num_key_value_heads") ? key_heads : c->heads;
    SBI_TRY(read_size(root, "num_key_value_heads", MOST_HEADS, &c->key_heads));
    SBI_TRY(
        need_multiple("num_attention_heads", c->heads, "\"num_key_value_heads\"", c->key_heads));
    c->head_dim = c->width / c->heads;
    SBI_TRY(read_size(root, "head_dim", MOST_HEADS, &c->head_dim));
    if (c->head_dim == 0 || c->head_dim % 2 != 0) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "\"head_dim\" comes to %" PRId64 ", but must be positive and even",
                        c->head_dim);
    }
    SBI_TRY(sbi_model_positive(root, "rms_norm_eps", SBI_JSON_OPTIONAL, &c->eps));
    SBI_TRY(read_activation(c, root, "hidden_act"));
    SBI_TRY(need_flag(root, "rope_interleaved", false));
    return sbi_model_read_rope(c, root);
}

static sb_status read_llama(sbi_llm_config *c, const json_t *root) {
    SBI_TRY(read_family(c, root, 32000, 2048, 11008, 0));
    SBI_TRY(read_flag(root, "attention_bias", &c->qkv_bias));
    c->output_bias = c->qkv_bias;
    int64_t window = c->context;
    SBI_TRY(read_size(root, "sliding_window", INT64_MAX, &window));
    if (window < c->context) {
        return sbi_model_lack(root, "sliding_window", "Mistral's");
    }
    return read_flag(root, "mlp_bias", &c->mlp_bias);
}

static sb_status read_mistral(sbi_llm_config *c, const json_t *root) {
    SBI_TRY(read_family(c, root, 32000, 131072, 14336, 8));
    c->window = json_object_get(root, "sliding_window") ? 0 : 4096;
    return read_size(root, "sliding_window", INT64_MAX, &c->window);
}

static sb_status read_qwen2(sbi_llm_config *c, const json_t *root) {
    SBI_TRY(read_family(c, root, 151936, 32768, 22016, 32));
    c->qkv_bias = true;
    return need_flag(root, "use_sliding_window", false);
}

/* What no architecture of ours may have. */
static sb_status check_extras(const json_t *root) {
    static const char *const absent[][2] = {
        {"quantization_config", "weights that are not quantised"},
        {"auto_map", "models that bring no code of their own"},
        {"transformers_weights", "weights in model.safetensors or its shards"},
        {"attention_chunk_size", "full attention"},
        {"per_layer_config", "layers that are all alike"}};
    for (size_t i = 0; i < SBI_COUNT(absent); i++) {
        if (sbi_json_field(root, absent[i][0])) {
            return sbi_model_lack(root, absent[i][0], absent[i][1]);
        }
    }
    const json_t *types = sbi_json_field(root, "layer_types");
    for (size_t i = 0; i < json_array_size(types); i++) {
        if (!sbi_json_is(json_array_get(types, i), "full_attention")) {
            return sbi_model_lack(root, "layer_types", "full_attention");
        }
    }
    SBI_TRY(need_flag(root, "add_cross_attention", false));
    return need_flag(root, "is_causal", true);
}

/* Some files give a token that the vocabulary lacks, such as -1, to mean none. */
static bool is_token(const sbi_llm_config *c, const json_t *value) {
    return json_integer_value(value) >= 0 && json_integer_value(value) < c->vocabulary;
}

static sb_status read_end_tokens(sbi_llm_config *c, const json_t *value) {
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    c->end_token_count = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *token = json_is_array(value) ? json_array_get(value, i) : value;
        if (!json_is_integer(token) || count > SBI_LLM_MAX_END_TOKENS) {
            return sbi_json_refuse("eos_token_id", value, "an integer, or a list of up to 64");
        }
        if (is_token(c, token)) {
            c->end_tokens[c->end_token_count++] = json_integer_value(token);
        }
    }
    return SB_OK;
}

sb_status sbi_model_read_tokens(sbi_llm_config *c, const json_t *root) {
    const json_t *begin = sbi_json_field(root, "bos_token_id");
    const json_t *end = sbi_json_field(root, "eos_token_id");
    if (begin && !json_is_integer(begin)) {
        return sbi_json_refuse("bos_token_id", begin, "an integer");
    }
    if (begin) {
        c->begin_token = is_token(c, begin) ? json_integer_value(begin) : -1;
    }
    return end ? read_end_tokens(c, end) : SB_OK;
}

static int64_t default_token(const sbi_llm_config *c, const json_t *root, const char *key,
                             int64_t token) {
    return json_object_get(root, key) || token >= c->vocabulary ? -1 : token;
}

sb_status sbi_model_read_config(sbi_llm_config *config, const json_t *root) {
    static const struct {
        const char *name;
        sb_status (*read)(sbi_llm_config *config, const json_t *root);
        int64_t begin, end; /* the tokens of a file that does not mention them */
    } architectures[] = {{"gpt2", read_gpt2, 50256, 50256},
                         {"llama", read_llama, 1, 2},
                         {"mistral", read_mistral, 1, 2},
                         {"qwen2", read_qwen2, -1, -1}};
    for (size_t i = 0; i < SBI_COUNT(architectures); i++) {
        if (sbi_json_is(json_object_get(root, "model_type"), architectures[i].name)) {
            SBI_TRY(check_extras(root));
            SBI_TRY(architectures[i].read(config, root));
            config->architecture = architectures[i].name;
            config->begin_token =
                default_token(config, root, "bos_token_id", architectures[i].begin);
            config->end_tokens[0] =
                default_token(config, root, "eos_token_id", architectures[i].end);
            config->end_token_count = config->end_tokens[0] >= 0;
            return sbi_model_read_tokens(config, root);
        }
    }
    return sbi_model_lack(root, "model_type", "gpt2, llama, mistral and qwen2");
}
