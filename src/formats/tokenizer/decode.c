/* The public calls that decode. All of them go through a stream, so they can't disagree. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/options.h"
#include "formats/given.h"
#include "formats/tokenizer/tokenizer.h"

struct sb_decode_stream {
    const sb_tokenizer *tokenizer;
    sb_decode_options options;
    bool started;
    int64_t strips_left;
    sbi_bytes held; /* bytes whose characters are not yet certain */
    sbi_bytes piece, scratch[2];
};

static void restart(sb_decode_stream *stream) {
    stream->started = false;
    stream->strips_left = stream->tokenizer->spelling.strip_count;
}

static sb_status begin(sb_decode_stream *stream, const sb_tokenizer *tokenizer,
                       const sb_decode_options *options) {
    *stream = (sb_decode_stream){tokenizer};
    SBI_REQUIRE(tokenizer);
    restart(stream);
    return sbi_options_read(&stream->options, sizeof stream->options,
                            SBI_SIZE_THROUGH(sb_decode_options, skip_unknown_ids), options);
}

static void free_buffers(sb_decode_stream *stream) {
    sbi_bytes_free(&stream->held);
    sbi_bytes_free(&stream->piece);
    sbi_bytes_free(&stream->scratch[0]);
    sbi_bytes_free(&stream->scratch[1]);
}

static sb_status emit(sb_decode_stream *stream, sb_text text) {
    const sb_text stripped = sbi_literal_text(&stream->tokenizer->spelling.stripped);
    for (; stream->strips_left > 0 && sbi_text_starts_with(text, stripped); stream->strips_left--) {
        text = sbi_text_between(text, stripped.size, text.size);
    }
    stream->strips_left = text.size > 0 ? 0 : stream->strips_left;
    return sbi_bytes_append(&stream->piece, text.data, text.size);
}

/* Byte-level text has one U+FFFD for each start of a character that goes no further. */
static sb_status release_bytes(sb_decode_stream *stream, bool all) {
    const sb_text held = sbi_text_of(&stream->held);
    size_t at = 0;
    for (size_t size; at < held.size; at += size) {
        int missing;
        size = sbi_utf8_begun(held.data + at, held.size - at, &missing);
        if (missing > 0 && at + size == held.size && !all) {
            memmove(stream->held.data, held.data + at, size);
            break;
        }
        SBI_TRY(emit(stream,
                     missing ? SBI_TEXT(SBI_REPLACEMENT) : sbi_text_between(held, at, at + size)));
    }
    stream->held.size -= at;
    return SB_OK;
}

/* A run of fallback bytes is text only if all of it is. Otherwise each becomes U+FFFD. */
static sb_status release_run(sb_decode_stream *stream) {
    const sb_text held = sbi_text_of(&stream->held);
    stream->held.size = 0;
    int missing = 0;
    for (size_t at = 0; at < held.size && missing == 0;) {
        at += sbi_utf8_begun(held.data + at, held.size - at, &missing);
    }
    for (size_t i = 0; missing && i < held.size; i++) {
        SBI_TRY(emit(stream, SBI_TEXT(SBI_REPLACEMENT)));
    }
    return missing ? SB_OK : emit(stream, held);
}

static sb_status add_token(sb_decode_stream *stream, int32_t id) {
    const sbi_spelling *spelling = &stream->tokenizer->spelling;
    sb_text token = sbi_token_form(&stream->tokenizer->vocabulary, id);
    bool fell_back;
    SBI_TRY(sbi_spelling_apply(spelling, stream->scratch, &token, !stream->started, &fell_back));
    stream->started = true;
    if (spelling->coding == SBI_BYTES_LEVEL || fell_back) {
        SBI_TRY(sbi_bytes_append(&stream->held, token.data, token.size));
        return fell_back ? SB_OK : release_bytes(stream, false);
    }
    SBI_TRY(release_run(stream));
    return emit(stream, token);
}

static sb_status refuse_id(const sb_tokenizer *tokenizer, int64_t id) {
    return SBI_FAIL(SB_ERROR_VALUE, "no token has the id %" PRId64 "; the ids go from 0 to %d", id,
                    (int)tokenizer->vocabulary.size - 1);
}

/* A bad id leaves the stream as it was. */
static sb_status add_tokens(sb_decode_stream *stream, const int64_t *ids, int64_t count) {
    if (count < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "count is %" PRId64 ", but must not be negative", count);
    }
    if (count > 0) {
        SBI_REQUIRE(ids);
    }
    const sbi_vocabulary *vocabulary = &stream->tokenizer->vocabulary;
    for (int64_t i = 0; i < count; i++) {
        if (ids[i] < 0 ||
            (!sbi_token_flags(vocabulary, ids[i]) && !stream->options.skip_unknown_ids)) {
            return refuse_id(stream->tokenizer, ids[i]);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        const unsigned flags = sbi_token_flags(vocabulary, ids[i]);
        if (flags && !(flags & SBI_TOKEN_SPECIAL && stream->options.skip_special_tokens)) {
            SBI_TRY(add_token(stream, (int32_t)ids[i]));
        }
    }
    return SB_OK;
}

static sb_status finish(sb_decode_stream *stream) {
    const bool level = stream->tokenizer->spelling.coding == SBI_BYTES_LEVEL;
    SBI_TRY(level ? release_bytes(stream, true) : release_run(stream));
    restart(stream);
    return SB_OK;
}

sb_status sb_tokenizer_decode(const sb_tokenizer *tokenizer, sb_text *out, const int64_t *ids,
                              int64_t count, const sb_decode_options *options) {
    SBI_REQUIRE(out);
    sb_decode_stream stream;
    sb_status status = begin(&stream, tokenizer, options);
    if (status == SB_OK) {
        status = add_tokens(&stream, ids, count);
    }
    status = sbi_give_text(status == SB_OK ? finish(&stream) : status, out, &stream.piece);
    free_buffers(&stream);
    return status;
}

static sb_status spell_token(sb_decode_stream *stream, int64_t id) {
    const sb_tokenizer *tokenizer = stream->tokenizer;
    if (!sbi_token_flags(&tokenizer->vocabulary, id)) {
        return refuse_id(tokenizer, id);
    }
    sb_text token = sbi_token_form(&tokenizer->vocabulary, (int32_t)id);
    SBI_TRY(sbi_spelling_apply(&tokenizer->spelling, stream->scratch, &token, false, &(bool){0}));
    return sbi_bytes_append(&stream->piece, token.data, token.size);
}

sb_status sb_tokenizer_token_bytes(const sb_tokenizer *tokenizer, sb_text *out, int64_t id) {
    SBI_REQUIRE(out);
    sb_decode_stream stream;
    sb_status status = begin(&stream, tokenizer, NULL);
    status = sbi_give_text(status == SB_OK ? spell_token(&stream, id) : status, out, &stream.piece);
    free_buffers(&stream);
    return status;
}

sb_status sb_decode_stream_create(sb_decode_stream **out, const sb_tokenizer *tokenizer,
                                  const sb_decode_options *options) {
    SBI_REQUIRE(out);
    *out = NULL;
    sb_decode_stream stream;
    SBI_TRY(begin(&stream, tokenizer, options));
    *out = sbi_alloc(sizeof stream);
    if (!*out) {
        return SB_ERROR_MEMORY;
    }
    **out = stream;
    sb_tokenizer_retain((sb_tokenizer *)tokenizer);
    return SB_OK;
}

void sb_decode_stream_destroy(sb_decode_stream *stream) {
    if (stream) {
        sb_tokenizer_release((sb_tokenizer *)stream->tokenizer);
        free_buffers(stream);
        sbi_free(stream);
    }
}

static sb_status step(sb_decode_stream *stream, sb_text *piece, const int64_t *ids, int64_t count,
                      bool last) {
    SBI_REQUIRE(piece);
    *piece = (sb_text){0};
    SBI_REQUIRE(stream);
    stream->piece.size = 0;
    SBI_TRY(last ? finish(stream) : add_tokens(stream, ids, count));
    SBI_TRY(sbi_bytes_terminate(&stream->piece));
    *piece = sbi_text_of(&stream->piece);
    return SB_OK;
}

sb_status sb_decode_stream_push(sb_decode_stream *stream, sb_text *piece, const int64_t *ids,
                                int64_t count) {
    return step(stream, piece, ids, count, false);
}

sb_status sb_decode_stream_finish(sb_decode_stream *stream, sb_text *piece) {
    return step(stream, piece, NULL, 0, true);
}
