#include "formats/tokenizer/wordpiece.h"

#include <string.h>

sb_status sbi_wordpiece_read(sbi_wordpiece *pieces, const sbi_vocabulary *vocabulary,
                             const json_t *model) {
    sb_text unknown;
    SBI_TRY(sbi_json_text(model, "unk_token", SBI_JSON_REQUIRED, &unknown));
    SBI_TRY(
        sbi_read_literal(model, "continuing_subword_prefix", SBI_JSON_REQUIRED, &pieces->prefix));
    pieces->vocabulary = vocabulary;
    pieces->unknown = sbi_vocabulary_find(vocabulary, unknown, SBI_TOKEN_IN_MODEL);
    return sbi_json_integer(model, "max_input_chars_per_word", SBI_JSON_REQUIRED, 0, INT64_MAX,
                            &pieces->longest_word);
}

/* Moves `*at` past the token that it gives; -1 if there is none. */
static int64_t longest_piece(const sbi_wordpiece *pieces, sb_text word, size_t *at) {
    char spelling[sizeof pieces->prefix.data + SBI_LONGEST_TOKEN];
    const size_t prefix = *at > 0 ? pieces->prefix.size : 0, left = word.size - *at;
    size_t size = left < pieces->vocabulary->longest ? left : pieces->vocabulary->longest;
    memcpy(spelling, pieces->prefix.data, prefix);
    memcpy(spelling + prefix, word.data + *at, size);
    for (; size > 0; size--) { /* a token is whole characters, so no other size can match */
        const sb_text piece = {spelling, prefix + size};
        const int32_t id = sbi_vocabulary_find(pieces->vocabulary, piece, SBI_TOKEN_IN_MODEL);
        if (id >= 0) {
            *at += size;
            return id;
        }
    }
    return -1;
}

sb_status sbi_wordpiece_encode(const sbi_wordpiece *pieces, sbi_bytes *ids, sb_text word) {
    int64_t characters = 0;
    for (size_t i = 0; i < word.size; i++) {
        characters += !sbi_is_continuation(word.data[i]);
    }
    const size_t before = ids->size;
    size_t at = 0;
    for (int64_t id;
         characters <= pieces->longest_word && (id = longest_piece(pieces, word, &at)) >= 0;) {
        SBI_TRY(sbi_bytes_append(ids, &id, sizeof id));
    }
    if (at == word.size) {
        return SB_OK;
    }
    if (pieces->unknown < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "the tokenizer lacks \"%s\", and its \"unk_token\" too",
                        sbi_excerpt_of(word.data, word.size).text);
    }
    ids->size = before;
    return sbi_bytes_append(ids, &pieces->unknown, sizeof pieces->unknown);
}
