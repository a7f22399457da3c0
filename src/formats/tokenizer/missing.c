/* Without the libraries no tokenizer can be loaded, so no other call gets a valid one. */
#include "formats/list.h"
#include "formats/tokenizer/digest.h"

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static sb_status missing(void) {
    return sbi_format_missing("tokenizers");
}

static sb_status no_text(sb_text *out) {
    if (out) {
        *out = (sb_text){0};
    }
    return missing();
}

sb_status sb_tokenizer_load(sb_tokenizer **out, const char *path) {
    if (out) {
        *out = NULL;
    }
    return missing();
}

sb_tokenizer *sb_tokenizer_retain(sb_tokenizer *tokenizer) {
    return tokenizer;
}

void sb_tokenizer_release(sb_tokenizer *tokenizer) {}

const char *sbi_tokenizer_digest(const sb_tokenizer *tokenizer) {
    return "";
}

int64_t sb_tokenizer_vocab_size(const sb_tokenizer *tokenizer) {
    return 0;
}

sb_text sb_tokenizer_id_to_token(const sb_tokenizer *tokenizer, int64_t id) {
    return (sb_text){0};
}

int64_t sb_tokenizer_token_to_id(const sb_tokenizer *tokenizer, const char *token, size_t size) {
    return -1;
}

bool sb_tokenizer_is_special(const sb_tokenizer *tokenizer, int64_t id) {
    return false;
}

sb_status sb_tokenizer_token_bytes(const sb_tokenizer *tokenizer, sb_text *out, int64_t id) {
    return no_text(out);
}

sb_status sb_tokenizer_encode(const sb_tokenizer *tokenizer, sb_tokens *out, const char *text,
                              size_t size, const sb_encode_options *options) {
    if (out) {
        *out = (sb_tokens){0};
    }
    return missing();
}

sb_status sb_tokenizer_encode_batch(sb_context *context, const sb_tokenizer *tokenizer,
                                    sb_encoded_batch *out, const sb_text *texts,
                                    const sb_text *pairs, int64_t count,
                                    const sb_encode_options *options) {
    if (out) {
        *out = (sb_encoded_batch){0};
    }
    return missing();
}

sb_status sb_tokenizer_decode(const sb_tokenizer *tokenizer, sb_text *out, const int64_t *ids,
                              int64_t count, const sb_decode_options *options) {
    return no_text(out);
}

sb_status sb_decode_stream_create(sb_decode_stream **out, const sb_tokenizer *tokenizer,
                                  const sb_decode_options *options) {
    if (out) {
        *out = NULL;
    }
    return missing();
}

void sb_decode_stream_destroy(sb_decode_stream *stream) {}

sb_status sb_decode_stream_push(sb_decode_stream *stream, sb_text *piece, const int64_t *ids,
                                int64_t count) {
    return no_text(piece);
}

sb_status sb_decode_stream_finish(sb_decode_stream *stream, sb_text *piece) {
    return no_text(piece);
}
/* NOLINTEND(misc-unused-parameters) */
