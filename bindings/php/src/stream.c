#include "stream.h"

#include "base/memory.h"
#include "methods.h"
#include "receipts.h"

struct sbi_php_stream {
    sbi_php_model *model;
    sb_llm_batch *batch;
    sbi_bytes piece; /* the iterator's current one; empty if it has none yet, or no more */
    zend_long key;
    sb_status piece_status;
    int64_t count;
    sb_llm_result *results[];
};

static void destroy(void *handle) {
    sbi_php_stream *stream = handle;
    for (int64_t i = 0; i < stream->count; i++) {
        sb_llm_result_destroy(stream->results[i]);
    }
    sb_llm_batch_destroy(stream->batch);
    sbi_bytes_free(&stream->piece);
    sbi_php_model_release(stream->model);
    sbi_free(stream);
}

sb_status sbi_php_stream_start(sb_context *context, zval *out, sbi_php_model *model,
                               const sb_text *prompts, int64_t count,
                               const sb_llm_options *options) {
    void **slot = sbi_php_new(out, sbi_php.stream, destroy);
    const size_t bytes = sizeof(sbi_php_stream) + (size_t)count * sizeof(sb_llm_result *);
    sbi_php_stream *stream = *slot = sbi_alloc(bytes);
    if (!stream) {
        return SB_ERROR_MEMORY;
    }
    memset(stream, 0, bytes);
    stream->count = count;
    stream->model = model;
    model->references++;
    SBI_TRY(sb_llm_batch_create(context, &stream->batch, model->files.llm));
    for (int64_t i = 0, sequence; i < count; i++) {
        const sb_llm_prompt prompt = {.text = prompts[i].data, .text_size = prompts[i].size};
        SBI_TRY(sb_llm_batch_add(stream->batch, &sequence, &prompt, options));
    }
    return SB_OK;
}

static bool keep_piece(void *user, const sb_llm_step *step) {
    sbi_php_stream *stream = user;
    stream->piece_status = sbi_bytes_append(&stream->piece, step->text, step->text_size);
    return stream->piece_status == SB_OK;
}

/* A token may add no text, when it is part of a character or of a stop string. */
static sb_status find_piece(sbi_php_stream *stream) {
    while (stream->piece.size == 0 && sb_llm_batch_pending(stream->batch) > 0) {
        SBI_TRY(sb_llm_batch_step(stream->batch, keep_piece, stream));
        SBI_TRY(stream->piece_status);
    }
    return SB_OK;
}

static void describe(zval *out, const sb_llm_result *result) {
    zval value;
    object_init_ex(out, sbi_php.generation);
    sbi_php_take_text(&value);
    sbi_php_set(out, "receipt", &value);
    sbi_php_set_text(out, "text", result->text, result->text_size);
    sbi_php_set_text(out, "continuation", result->text + result->prompt_size,
                     result->text_size - result->prompt_size);
    sbi_php_set_text(out, "outputHash", result->output_hash, SIZE_MAX);
    sbi_php_set_text(out, "finishReason", sb_llm_finish_name(result->finish), SIZE_MAX);
    sbi_php_list(&value, result->tokens, result->token_count);
    sbi_php_set(out, "tokens", &value);
    array_init_size(&value, (uint32_t)result->token_count);
    for (int64_t i = 0; i < result->token_count; i++) {
        add_next_index_double(&value, result->logprobs[i]);
    }
    sbi_php_set(out, "logprobs", &value);
}

sb_status sbi_php_stream_result(sbi_php_stream *stream, zval *out, int64_t sequence) {
    while (sb_llm_batch_pending(stream->batch) > 0) {
        SBI_TRY(sb_llm_batch_step(stream->batch, NULL, NULL));
    }
    sb_llm_result **result = &stream->results[sequence];
    SBI_TRY(*result ? SB_OK : sb_llm_batch_remove(stream->batch, result, sequence));
    sb_receipt *receipt;
    SBI_TRY(sb_receipt_of_generation(&receipt, stream->model->files.llm, *result));
    SBI_TRY(sbi_php_format_receipt(receipt));
    describe(out, *result);
    return SB_OK;
}

METHOD(TextStream, current) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_stream, stream);
    SBI_PHP_TRY(find_piece(stream));
    RETURN_STRINGL_FAST(stream->piece.data, stream->piece.size);
}

METHOD(TextStream, key) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_stream, stream);
    RETURN_LONG(stream->key);
}

METHOD(TextStream, next) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_stream, stream);
    SBI_PHP_TRY(find_piece(stream));
    stream->key += stream->piece.size > 0;
    stream->piece.size = 0;
}

METHOD(TextStream, rewind) {
    PARSE("");
}

METHOD(TextStream, valid) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_stream, stream);
    SBI_PHP_TRY(find_piece(stream));
    RETURN_BOOL(stream->piece.size > 0);
}

METHOD(TextStream, result) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_stream, stream);
    SBI_PHP_TRY(sbi_php_stream_result(stream, return_value, 0));
}
