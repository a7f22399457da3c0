#include "verify/decoders.h"

#include "base/error.h"
#include "base/memory.h"
#include "llm/model.h"
#include "tensor/read.h"
#include "verify/fills.h"

const sbi_decoder sbi_decoders[SBI_DECODERS] = {
    {"decoder_gpt2_float32",
     1,
     SB_FLOAT32,
     {.architecture = "gpt2",
      .vocabulary = 67,
      .context = 14,
      .layers = 2,
      .width = 12,
      .inner = 260,
      .heads = 3,
      .key_heads = 3,
      .head_dim = 4,
      .eps = 1e-5f,
      .activation = SBI_MAP_gelu_tanh,
      .tied = true,
      .qkv_bias = true,
      .output_bias = true,
      .mlp_bias = true},
     "7316c9d997a6086698550194a9e104eb4b7223bc8c9232ad7023ffc5b16178d7"},
    {"decoder_llama_bfloat16",
     2,
     SB_BFLOAT16,
     {.architecture = "llama",
      .vocabulary = 67,
      .context = 64,
      .layers = 2,
      .width = 20,
      .inner = 36,
      .heads = 4,
      .key_heads = 2,
      .head_dim = 10,
      .eps = 1e-6f,
      .rope = {SBI_ROPE_LLAMA3, 500, 8, 1, 4, 32},
      .activation = SBI_MAP_silu,
      .rms_norm = true,
      .gated = true},
     "8ffbbb0635fc228102805913fec8912be68d177c2f295b80d19dced3aca8d5c2"}};

static const int64_t text[] = {5, 66, 0, 31, 31, 48, 12, 7, 59};

/* The size, then max_new_tokens, temperature, top_k, top_p and the seed. */
#define OPTIONS(...)                                                                               \
    { sizeof(sb_llm_options), __VA_ARGS__ }

const sbi_decoder_request sbi_decoder_requests[SBI_DECODER_REQUESTS] = {
    {{NULL, 0, text, 9}, OPTIONS(6, 0, 0, 1, 0)},
    {{NULL, 0, text + 1, 1}, OPTIONS(6, 1, 0, 1, 1)},
    {{NULL, 0, text + 2, 3}, OPTIONS(5, 0.8, 10, 1, 0xfedcba9876543210)},
    {{NULL, 0, text + 3, 2}, OPTIONS(4, 1.7, 0, 0.6, 3)},
    {{NULL, 0, text + 4, 5}, OPTIONS(6, 1.2, 20, 0.9, 4)}};

sb_status sbi_decoder_weight(sb_tensor **out, const sbi_decoder *decoder, sbi_llm_slot slot) {
    *out = NULL;
    const sbi_llm_shape form = sbi_llm_shape_of(&decoder->config, slot.role);
    if (form.outputs == 0 || (slot.is_bias && !form.has_bias)) {
        return SB_OK;
    }
    const bool is_vector = slot.is_bias || form.inputs == 0, is_norm = is_vector && !slot.is_bias;
    const int64_t shape[] = {is_vector ? 1 : form.inputs, form.outputs};
    const sbi_values values = {sbi_fill_floats, decoder->dtype, 0, is_norm ? -1 : -5,
                               is_norm ? 0 : -2};
    const int64_t stream = (slot.layer * SBI_LLM_ROLES + slot.role) * 2 + slot.is_bias;
    sbi_random random = sbi_random_seeded(decoder->seed * 1000 + (uint32_t)stream);
    void *data = sbi_alloc((uint64_t)(shape[0] * shape[1]) * sb_dtype_size(decoder->dtype));
    if (!data) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t i = 0; i < shape[0] * shape[1]; i++) {
        const uint64_t bits = sbi_fill_floats(&values, &random, i);
        if (decoder->dtype == SB_FLOAT32) {
            ((uint32_t *)data)[i] = (uint32_t)bits;
        } else {
            ((uint16_t *)data)[i] = (uint16_t)bits;
        }
    }
    const sb_status status = sb_tensor_wrap(out, decoder->dtype, 2 - is_vector, shape + is_vector,
                                            NULL, data, sbi_free, data);
    if (status != SB_OK) {
        sbi_free(data);
    }
    return status;
}

static sb_status put_weight(sb_context *context, sb_llm *model, const sbi_decoder *decoder,
                            sbi_llm_slot slot) {
    sb_tensor *weight;
    SBI_TRY(sbi_decoder_weight(&weight, decoder, slot));
    const sb_status status = weight ? sbi_llm_put(context, model, slot, 0, 0, weight) : SB_OK;
    sb_tensor_release(weight);
    return status;
}

static sb_status put_weights(sb_context *context, sb_llm *model, const sbi_decoder *decoder) {
    for (sbi_llm_role role = 0; role < SBI_LLM_ROLES; role++) {
        for (int64_t i = 0; i < (role < SBI_LLM_LAYER_ROLES ? decoder->config.layers : 1); i++) {
            SBI_TRY(put_weight(context, model, decoder, (sbi_llm_slot){role, i, false}));
            SBI_TRY(put_weight(context, model, decoder, (sbi_llm_slot){role, i, true}));
        }
    }
    return SB_OK;
}

sb_status sbi_decoder_create(sb_context *context, sb_llm **out, const sbi_decoder *decoder) {
    SBI_TRY(sbi_llm_create(context, out, &decoder->config));
    const sb_status status = put_weights(context, *out, decoder);
    if (status != SB_OK) {
        sb_llm_release(*out);
        *out = NULL;
    }
    return status;
}

static sb_status hash_array(sb_context *context, sbi_sha256 *hash, sb_dtype dtype, const void *data,
                            int64_t count) {
    sb_tensor *array;
    SBI_TRY(sb_tensor_wrap(&array, dtype, 1, &count, NULL, (void *)data, NULL, NULL));
    const sb_status status = sbi_tensor_hash(context, array, hash);
    sb_tensor_release(array);
    return status;
}

static sb_status hash_result(sb_context *context, sbi_sha256 *hash, const sb_llm_result *result) {
    for (int64_t i = 0; i < result->token_count; i++) {
        sbi_sha256_update(hash, result->digests[i], SB_DIGEST_SIZE - 1);
    }
    SBI_TRY(hash_array(context, hash, SB_INT64, result->tokens, result->token_count));
    return hash_array(context, hash, SB_FLOAT32, result->logprobs, result->token_count);
}

/* The last request joins a step late, so that its prompt shares a pass with decoding. */
static sb_status run_batch(sb_context *context, sb_llm_batch *batch, sbi_sha256 *hash) {
    for (int64_t i = 0, number; i < SBI_DECODER_REQUESTS; i++) {
        const sbi_decoder_request *request = &sbi_decoder_requests[i];
        SBI_TRY(i == SBI_DECODER_REQUESTS - 1 ? sb_llm_batch_step(batch, NULL, NULL) : SB_OK);
        SBI_TRY(sb_llm_batch_add(batch, &number, &request->prompt, &request->options));
    }
    while (sb_llm_batch_pending(batch) > 0) {
        SBI_TRY(sb_llm_batch_step(batch, NULL, NULL));
    }
    for (int64_t i = 0; i < SBI_DECODER_REQUESTS; i++) {
        sb_llm_result *result;
        SBI_TRY(sb_llm_batch_remove(batch, &result, i));
        const sb_status status = hash_result(context, hash, result);
        sb_llm_result_destroy(result);
        SBI_TRY(status);
    }
    return SB_OK;
}

sb_status sbi_decoder_run(sb_context *context, const sbi_decoder *decoder,
                          char digest[SB_DIGEST_SIZE]) {
    sb_llm *model;
    SBI_TRY(sbi_decoder_create(context, &model, decoder));
    sb_llm_batch *batch;
    sb_status status = sb_llm_batch_create(context, &batch, model);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    if (status == SB_OK) {
        status = run_batch(context, batch, &hash);
    }
    sbi_sha256_finish(&hash, digest);
    sb_llm_batch_destroy(batch);
    sb_llm_release(model);
    return status;
}
