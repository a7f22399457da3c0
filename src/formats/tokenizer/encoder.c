#include "formats/tokenizer/encoder.h"

static sb_status add_word(void *own, sb_text word) {
    sbi_text_encoder *encoder = own;
    const sb_tokenizer *tokenizer = encoder->tokenizer;
    return tokenizer->is_bpe
               ? sbi_bpe_encode(&tokenizer->bpe, &encoder->ids, word, encoder->merging)
               : sbi_wordpiece_encode(&tokenizer->wordpiece, &encoder->ids, word);
}

/* Added tokens are cut out twice: from the text as it was given, and then from each part between
 * them, once that is normalized. */
static sb_status add_text(sbi_text_encoder *encoder, sb_text text, bool normalized, bool first) {
    const sb_tokenizer *tokenizer = encoder->tokenizer;
    sbi_added_search search = {&tokenizer->added[normalized], text, encoder->ignores_special};
    for (;; first = false) {
        sb_text plain;
        const int64_t id = sbi_added_next(&search, &plain);
        if (normalized) {
            SBI_TRY(sbi_splitter_apply(&tokenizer->splitter, &encoder->splitting, plain, first));
        } else {
            SBI_TRY(sbi_normalizer_apply(&tokenizer->normalizer, &encoder->normalizing, &plain));
            SBI_TRY(add_text(encoder, plain, true, first));
        }
        if (id < 0) {
            return SB_OK;
        }
        SBI_TRY(sbi_bytes_append(&encoder->ids, &id, sizeof id));
    }
}

sb_status sbi_text_encoder_add(sbi_text_encoder *encoder, sb_text text, const char *name) {
    if (!text.data) {
        return text.size == 0 ? SB_OK : SBI_FAIL(SB_ERROR_VALUE, "%s must not be NULL", name);
    }
    const size_t valid = sbi_utf8_valid_size(text.data, text.size);
    if (valid < text.size) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s is not valid UTF-8: byte 0x%02x at offset %zu", name,
                        (unsigned)(uint8_t)text.data[valid], valid);
    }
    encoder->splitting.take = add_word;
    encoder->splitting.taker = encoder;
    return add_text(encoder, text, false, true);
}

void sbi_text_encoder_free(sbi_text_encoder *encoder) {
    sbi_bytes_free(&encoder->ids);
    sbi_normalizer_work_free(&encoder->normalizing);
    sbi_splitter_work_free(&encoder->splitting);
    sbi_bytes_free(&encoder->merging[0]);
    sbi_bytes_free(&encoder->merging[1]);
}
