/* A tokenizer.json, which then encodes and decodes. A field "text" in it, which tokenizers ignore,
 * is the text, so that the two change together. */
#include "samebits/tokenizer.h"

#include <jansson.h>
#include <string.h>

#include "fuzz.h"

/* Moves past the piece, which must come next. */
static void require_start(sb_text *rest, sb_text piece) {
    REQUIRE(piece.size <= rest->size &&
            (piece.size == 0 || memcmp(piece.data, rest->data, piece.size) == 0));
    *rest = (sb_text){rest->data + piece.size, rest->size - piece.size};
}

/* A stream's pieces join to the whole. */
static void decode(const sb_tokenizer *tokenizer, const int64_t *ids, int64_t count, bool skip) {
    const sb_decode_options options = {sizeof options, skip, true};
    sb_text whole = {0}, piece;
    sb_decode_stream *stream = NULL;
    sb_status status = sb_tokenizer_decode(tokenizer, &whole, ids, count, &options);
    status = status == SB_OK ? sb_decode_stream_create(&stream, tokenizer, &options) : status;
    sb_text rest = whole;
    for (int64_t i = 0; i <= count && status == SB_OK; i++) {
        status = i < count ? sb_decode_stream_push(stream, &piece, ids + i, 1)
                           : sb_decode_stream_finish(stream, &piece);
        if (status == SB_OK) {
            require_start(&rest, piece);
        }
    }
    REQUIRE(status != SB_OK || rest.size == 0);
    sb_decode_stream_destroy(stream);
    sb_text_free(&whole);
}

static void encode(sb_context *context, const sb_tokenizer *tokenizer, sb_text text) {
    const bool odd = text.size % 2;
    const sb_encode_options options = {sizeof options, .split_special_tokens = odd};
    sb_tokens tokens;
    if (sb_tokenizer_encode(tokenizer, &tokens, text.data, text.size, &options) == SB_OK) {
        decode(tokenizer, tokens.ids, tokens.count, odd);
        sb_tokens_free(&tokens);
    }
    const sb_encode_options fitted = {sizeof fitted, (int64_t)text.size % 8, true, true};
    const sb_text texts[] = {text, {"", 0}, {"ab a", 4}};
    sb_encoded_batch batch;
    if (sb_tokenizer_encode_batch(context, tokenizer, &batch, texts, odd ? NULL : texts + 1, 2,
                                  &fitted) == SB_OK) {
        sb_tensor_release(batch.input_ids);
        sb_tensor_release(batch.attention_mask);
        sb_tensor_release(batch.token_type_ids);
    }
}

static void list_tokens(const sb_tokenizer *tokenizer) {
    int64_t ids[32];
    for (int64_t id = 0; id < 32; id++) {
        ids[id] = id;
        const sb_text token = sb_tokenizer_id_to_token(tokenizer, id);
        sb_text bytes;
        if (token.data && sb_tokenizer_token_bytes(tokenizer, &bytes, id) == SB_OK) {
            sb_tokenizer_token_to_id(tokenizer, token.data, token.size);
            sb_text_free(&bytes);
        }
    }
    decode(tokenizer, ids, 32, false);
}

void fuzz_tokenizer(sb_context *context, const char *data, size_t size) {
    sb_tokenizer *tokenizer;
    if (sb_tokenizer_load(&tokenizer, fuzz_put("input", data, size)) != SB_OK) {
        return;
    }
    json_t *root = json_loadb(data, size, JSON_ALLOW_NUL, NULL);
    const json_t *text = json_object_get(root, "text");
    encode(context, tokenizer,
           json_is_string(text) ? (sb_text){json_string_value(text), json_string_length(text)}
                                : (sb_text){data, size});
    list_tokens(tokenizer);
    json_decref(root);
    sb_tokenizer_release(tokenizer);
}
