#include "llm/model.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/options.h"
#include "llm/frequencies.h"
#include "ops/scope.h"
#include "samebits/shape.h"

static int64_t count_parts(const sbi_llm_config *config) {
    return SBI_LLM_ROLES + (config->layers - 1) * SBI_LLM_LAYER_ROLES;
}

/* The first layer and the model's own parts come first, and then the other layers. */
sbi_llm_part *sbi_llm_part_of(const sb_llm *model, sbi_llm_role role, int64_t layer) {
    const bool first = layer == 0 || role >= SBI_LLM_LAYER_ROLES;
    return model->parts + role + (first ? 0 : SBI_LLM_ROLES + (layer - 1) * SBI_LLM_LAYER_ROLES);
}

static sb_status prepare(sb_context *context, sb_llm *model) {
    const uint64_t bytes = (uint64_t)count_parts(&model->config) * sizeof *model->parts;
    model->parts = sbi_alloc(bytes);
    if (!model->parts) {
        return SB_ERROR_MEMORY;
    }
    memset(model->parts, 0, (size_t)bytes);
    return model->config.rope.kind == SBI_ROPE_NONE
               ? SB_OK
               : sbi_rope_frequencies(context, &model->frequencies, &model->config.rope,
                                      model->config.head_dim / 2);
}

sb_status sbi_llm_create(sb_context *context, sb_llm **out, const sbi_llm_config *config) {
    *out = NULL;
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    sb_llm *model = sbi_alloc(sizeof *model);
    if (!model) {
        return SB_ERROR_MEMORY;
    }
    *model = (sb_llm){1, *config, call.exec.device, call.exec.isa};
    const sb_status status = prepare(context, model);
    if (status == SB_OK) {
        *out = model;
    } else {
        sb_llm_release(model);
    }
    return status;
}

static sb_status put_vector(sbi_scope *scope, sb_llm *model, sb_tensor **vector, int64_t length,
                            int64_t first, const sb_tensor *block) {
    if (!*vector) {
        SBI_TRY(sb_tensor_create(scope->context, vector, SB_FLOAT32, 1, &length, NULL));
        model->weight_bytes += (*vector)->bytes;
    }
    SBI_LET(scope, place, sb_slice, *vector, 0, first, first + sb_tensor_count(block), 1);
    (void)place;
    return sb_copy(scope->context, place_slot, block);
}

static sb_status put(sbi_scope *scope, sb_llm *model, sbi_llm_slot slot, int64_t input,
                     int64_t output, const sb_tensor *given) {
    const sbi_llm_shape shape = sbi_llm_shape_of(&model->config, slot.role);
    sbi_llm_part *part = sbi_llm_part_of(model, slot.role, slot.layer);
    SBI_LET(scope, block, sb_to_device, given);
    if (slot.is_bias || shape.inputs == 0) {
        return put_vector(scope, model, slot.is_bias ? &part->bias : &part->weight, shape.outputs,
                          output, block);
    }
    if (!part->matrix) {
        part->dtype = block->view.dtype;
        SBI_TRY(sbi_llm_arena_pack(scope->context, &part->matrix, &model->arena, &model->config,
                                   slot.role, part->dtype));
        model->weight_bytes +=
            (uint64_t)(shape.inputs * shape.outputs) * sb_dtype_size(part->dtype);
    }
    if (block->view.dtype != part->dtype) {
        return SBI_FAIL(
            SB_ERROR_UNSUPPORTED,
            "a layer's query, key and value weights are %s and %s, but must have one type",
            sb_dtype_name(part->dtype), sb_dtype_name(block->view.dtype));
    }
    return sbi_packed_write(scope->context, part->matrix, input, output, block);
}

sb_status sbi_llm_put(sb_context *context, sb_llm *model, sbi_llm_slot slot, int64_t input,
                      int64_t output, const sb_tensor *block) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, put(&scope, model, slot, input, output, block));
}

sb_llm *sb_llm_retain(sb_llm *model) {
    if (model) {
        atomic_fetch_add(&model->references, 1);
    }
    return model;
}

void sb_llm_release(sb_llm *model) {
    if (!model || atomic_fetch_sub(&model->references, 1) != 1) {
        return;
    }
    for (int64_t i = 0; model->parts && i < count_parts(&model->config); i++) {
        sb_packed_destroy(model->parts[i].matrix);
        sb_tensor_release(model->parts[i].weight);
        sb_tensor_release(model->parts[i].bias);
    }
    for (int64_t i = 0; i < model->file_count; i++) {
        sbi_free((char *)model->files[i].name);
    }
    sb_tensor_release(model->arena.block);
    sb_tensor_release(model->frequencies);
    sb_tokenizer_release(model->tokenizer);
    sbi_free(model->parts);
    sbi_free(model->files);
    sbi_free(model->name);
    sbi_free(model->folder);
    sbi_free(model->revision);
    sbi_free(model);
}

sb_status sb_llm_get_info(const sb_llm *model, sb_llm_info *info) {
    SBI_REQUIRE(model);
    SBI_REQUIRE(info);
    const sbi_llm_config *c = &model->config;
    const sb_llm_info ours = {.name = model->name,
                              .folder = model->folder,
                              .revision = model->revision,
                              .architecture = c->architecture,
                              .tokenizer = model->tokenizer,
                              .vocabulary_size = c->vocabulary,
                              .context_length = c->context,
                              .begin_token = c->begin_token,
                              .end_tokens = c->end_tokens,
                              .end_token_count = c->end_token_count,
                              .files = model->files,
                              .file_count = model->file_count,
                              .weight_bytes = model->weight_bytes,
                              .cache_bytes_per_token =
                                  (uint64_t)(c->layers * 2 * c->key_heads * c->head_dim) *
                                  sizeof(float)};
    return sbi_options_write(info, SBI_SIZE_THROUGH(sb_llm_info, cache_bytes_per_token), &ours,
                             sizeof ours);
}

sb_status sbi_llm_call_begin(sbi_call *call, sb_context *context, const sb_llm *model) {
    SBI_REQUIRE(model);
    SBI_TRY(sbi_call_begin(call, context));
    if (call->exec.device != model->device || call->exec.isa != model->isa) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the model was loaded for %s with %s, but the context has %s with %s; load "
                        "it again",
                        model->device->name, sb_isa_name(model->isa), call->exec.device->name,
                        sb_isa_name(call->exec.isa));
    }
    return SB_OK;
}

sb_status sbi_llm_check_tokens(const sb_llm *model, const char *name, const int64_t *tokens,
                               int64_t count) {
    if (count < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "the count of %s is %" PRId64 ", but can't be negative",
                        name, count);
    }
    if (count > 0) {
        SBI_REQUIRE(tokens);
    }
    for (int64_t i = 0; i < count; i++) {
        if (tokens[i] < 0 || tokens[i] >= model->config.vocabulary) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "%s[%" PRId64 "] is %" PRId64
                            ", but the model's tokens are 0 to %" PRId64,
                            name, i, tokens[i], model->config.vocabulary - 1);
        }
    }
    return SB_OK;
}
