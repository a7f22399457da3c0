#include "support/decoders.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/sha256.h"

static float *floats_at(const sbi_decoder *decoder, sbi_llm_slot slot) {
    sb_tensor *tensor;
    OK(sbi_decoder_weight(&tensor, decoder, slot));
    float *floats = tensor ? oracle_floats(tensor) : NULL;
    sb_tensor_release(tensor);
    return floats;
}

/* NULL where a layer past the first has no such role. */
static oracle_weights *weights_at(oracle_decoder *m, sbi_llm_role role, int64_t layer) {
    oracle_layer *l = &m->layers[layer];
    oracle_weights *const places[SBI_LLM_ROLES] = {
        &l->attention_norm, &l->qkv,       &l->output,    &l->mlp_norm,   &l->gate, &l->up,
        &l->down,           &m->embedding, &m->positions, &m->final_norm, &m->head};
    return layer == 0 || role < SBI_LLM_LAYER_ROLES ? places[role] : NULL;
}

oracle_decoder *new_oracle_decoder(const sbi_decoder *decoder) {
    const sbi_llm_config *c = &decoder->config;
    const bool is_llama3 = c->rope.kind == SBI_ROPE_LLAMA3;
    oracle_decoder *m = oracle_allocate(1, sizeof *m);
    *m = (oracle_decoder){c->vocabulary,
                          c->context,
                          c->layers,
                          c->width,
                          c->inner,
                          c->heads,
                          c->key_heads,
                          c->head_dim,
                          c->window,
                          .norm = c->rms_norm ? "rms_norm" : "layer_norm",
                          .activation = c->activation == SBI_MAP_silu   ? "silu"
                                        : c->activation == SBI_MAP_relu ? "relu"
                                        : c->activation == SBI_MAP_gelu ? "gelu"
                                                                        : "gelu_tanh",
                          .eps = c->eps,
                          .theta = c->rope.kind != SBI_ROPE_NONE ? c->rope.theta : 0,
                          .factor =
                              is_llama3 || c->rope.kind == SBI_ROPE_LINEAR ? c->rope.factor : 0,
                          .low = c->rope.low,
                          .high = c->rope.high,
                          .length = is_llama3 ? c->rope.original_length : 0,
                          .unscaled = c->unscaled,
                          .scale_by_layer = c->scale_by_layer};
    for (int64_t layer = 0; layer < c->layers; layer++) {
        for (sbi_llm_role role = 0; role < SBI_LLM_ROLES && weights_at(m, role, layer); role++) {
            *weights_at(m, role, layer) =
                (oracle_weights){floats_at(decoder, (sbi_llm_slot){role, layer, false}),
                                 floats_at(decoder, (sbi_llm_slot){role, layer, true})};
        }
    }
    return m;
}

void free_oracle_decoder(oracle_decoder *m) {
    for (int64_t layer = 0; layer < m->layer_count; layer++) {
        for (sbi_llm_role role = 0; role < SBI_LLM_ROLES && weights_at(m, role, layer); role++) {
            free(weights_at(m, role, layer)->weight);
            free(weights_at(m, role, layer)->bias);
        }
    }
    free(m);
}

expected_text expect_text(const oracle_decoder *m, const sbi_decoder_request *request) {
    const sb_llm_options *o = &request->options;
    const oracle_sampling how = {(float)o->temperature, (float)o->top_p, o->top_k, o->seed};
    const int64_t known = request->prompt.token_count, width = m->vocabulary;
    const int64_t count = sbi_min(known + o->max_new_tokens, m->context);
    const expected_text e = {known,
                             count,
                             oracle_allocate(count, sizeof(int64_t)),
                             oracle_allocate(count, sizeof(float)),
                             oracle_array_new(SB_FLOAT32, SHAPE(count - 1, width)),
                             oracle_allocate(count, SB_DIGEST_SIZE)};
    float *past = oracle_allocate(count * m->layer_count * 3 * m->heads * m->dim, sizeof *past);
    memcpy(e.tokens, request->prompt.tokens, (size_t)known * sizeof(int64_t));
    for (int64_t i = 1; i < count; i++) {
        float *logits = oracle_decode(m, past, i - 1, e.tokens[i - 1]);
        memcpy((float *)e.logits.data + (i - 1) * width, logits, (size_t)width * sizeof *logits);
        if (i >= known) {
            e.tokens[i] = oracle_sample(logits, width, how, i, &e.logprobs[i - known]);
            sbi_sha256 hash;
            sbi_sha256_init(&hash);
            sbi_sha256_update(&hash, logits, (size_t)width * sizeof *logits);
            sbi_sha256_finish(&hash, e.digests[i - known]);
        }
        free(logits);
    }
    free(past);
    return e;
}

void free_expected_text(expected_text *text) {
    free(text->tokens);
    free(text->logprobs);
    free(text->logits.data);
    free(text->digests);
}

void check_text(const sb_llm_result *result, const expected_text *e, int64_t count) {
    CHECK(result->token_count == count, "there are %" PRId64 " tokens, not %" PRId64,
          result->token_count, count);
    for (int64_t i = 0; i < count; i++) {
        CHECK(strcmp(result->digests[i], e->digests[i]) == 0, "step %" PRId64 "'s logits differ",
              i);
        CHECK(result->tokens[i] == e->tokens[e->prompt_count + i], "token %" PRId64 " differs", i);
        CHECK(bits_of(result->logprobs[i]) == bits_of(e->logprobs[i]),
              "log-probability %" PRId64 " differs", i);
    }
}
