#include "formats/tokenizer/spelling.h"

#include <string.h>

#include "base/integer.h"

enum {
    REPLACE,
    METASPACE,
    WORDPIECE,
    SPACED /* without a decoder, a space comes between tokens */
};

static sb_status out_of_order(void) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "it is not supported at this place among the steps");
}

static sb_status read_replace(sbi_respelling *step, const json_t *part) {
    const json_t *pattern = sbi_json_field(part, "pattern");
    SBI_TRY(sbi_read_literal(pattern, "String", SBI_JSON_OPTIONAL, &step->from));
    SBI_TRY(sbi_read_literal(part, "content", SBI_JSON_REQUIRED, &step->to));
    if (step->from.size == 0) {
        return sbi_unsupported_field(part, "pattern");
    }
    /* Steps that lengthen the text could multiply it. */
    return step->to.size > step->from.size ? sbi_unsupported_field(part, "content") : SB_OK;
}

static sb_status read_respelling(void *section, const json_t *part, int kind) {
    sbi_spelling *spelling = section;
    if (spelling->coding != SBI_BYTES_NONE || spelling->fused) {
        return out_of_order();
    }
    SBI_TRY(sbi_room_for_step(spelling->count));
    sbi_respelling *step = &spelling->steps[spelling->count++];
    step->kind = kind;
    if (kind == REPLACE) {
        return read_replace(step, part);
    }
    if (kind == WORDPIECE) {
        SBI_TRY(sbi_read_literal(part, "prefix", SBI_JSON_REQUIRED, &step->from));
        return sbi_json_bool(part, "cleanup", SBI_JSON_REQUIRED, &step->option);
    }
    sbi_marking marking;
    SBI_TRY(sbi_read_metaspace(part, &step->from, &marking));
    step->option = marking != SBI_MARK_NEVER;
    return SB_OK;
}

/* With SBI_BYTES_NONE, this is Fuse. */
static sb_status read_coding(void *section, const json_t *part, int coding) {
    (void)part;
    sbi_spelling *spelling = section;
    if (coding != SBI_BYTES_NONE) {
        if (spelling->coding != SBI_BYTES_NONE || spelling->fused) {
            return out_of_order();
        }
        spelling->coding = (sbi_byte_coding)coding;
    }
    spelling->fused = coding != SBI_BYTES_FALLBACK;
    return SB_OK;
}

static sb_status read_strip(void *section, const json_t *part, int variant) {
    (void)variant;
    sbi_spelling *spelling = section;
    if (!spelling->fused || spelling->stripped.size > 0) {
        return out_of_order();
    }
    int64_t at_end;
    SBI_TRY(sbi_read_character(part, "content", &spelling->stripped));
    SBI_TRY(
        sbi_json_integer(part, "start", SBI_JSON_REQUIRED, 0, INT64_MAX, &spelling->strip_count));
    SBI_TRY(sbi_json_integer(part, "stop", SBI_JSON_REQUIRED, 0, INT64_MAX, &at_end));
    return at_end == 0 ? SB_OK : sbi_unsupported_field(part, "stop");
}

sb_status sbi_spelling_read(sbi_spelling *spelling, const json_t *section) {
    static const sbi_part_reader readers[] = {
        {"Replace", read_respelling, REPLACE},
        {"Metaspace", read_respelling, METASPACE},
        {"WordPiece", read_respelling, WORDPIECE},
        {"ByteLevel", read_coding, SBI_BYTES_LEVEL},
        {"ByteFallback", read_coding, SBI_BYTES_FALLBACK},
        {"Fuse", read_coding, SBI_BYTES_NONE},
        {"Strip", read_strip},
        {NULL},
    };
    if (!section) {
        spelling->steps[spelling->count++].kind = SPACED;
    }
    return sbi_read_parts(spelling, section, "decoders", readers);
}

/* The next step's output: the buffer that doesn't hold the token. */
static sbi_bytes *other_than(sbi_bytes scratch[2], sb_text token) {
    sbi_bytes *out = &scratch[token.data == scratch[0].data];
    out->size = 0;
    return out;
}

static sb_status replace(sbi_bytes scratch[2], sb_text *token, sb_text from, sb_text to) {
    sbi_bytes *out = other_than(scratch, *token);
    SBI_TRY(sbi_append_replaced(out, *token, from, to));
    *token = sbi_text_of(out);
    return SB_OK;
}

static sb_status clean_up(sbi_bytes scratch[2], sb_text *token) {
    static const char *const changes[][2] = {
        {" .", "."},   {" ?", "?"},     {" !", "!"},     {" ,", ","},
        {" ' ", "'"},  {" n't", "n't"}, {" 'm", "'m"},   {" do not", " don't"},
        {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"},
    };
    for (size_t i = 0; i < SBI_COUNT(changes); i++) {
        const char *from = changes[i][0], *to = changes[i][1];
        SBI_TRY(replace(scratch, token, (sb_text){from, strlen(from)}, (sb_text){to, strlen(to)}));
    }
    return SB_OK;
}

static sb_status respell(const sbi_respelling *step, sbi_bytes scratch[2], sb_text *token,
                         bool first) {
    const sb_text from = sbi_literal_text(&step->from);
    if (step->kind == REPLACE) {
        return replace(scratch, token, from, sbi_literal_text(&step->to));
    }
    if (step->kind == METASPACE) {
        return replace(scratch, token, from, (sb_text){" ", !(first && step->option)});
    }
    if (!first) {
        const bool continues = step->kind == WORDPIECE && sbi_text_starts_with(*token, from);
        const size_t skip = continues ? from.size : 0;
        sbi_bytes *out = other_than(scratch, *token);
        SBI_TRY(sbi_bytes_append(out, " ", !continues));
        SBI_TRY(sbi_bytes_append(out, token->data + skip, token->size - skip));
        *token = sbi_text_of(out);
    }
    return step->option ? clean_up(scratch, token) : SB_OK;
}

/* A token with any character that spells no byte, as an added one may have, stands for itself. */
static sb_status read_bytes(sbi_bytes scratch[2], sb_text *token) {
    sbi_bytes *out = other_than(scratch, *token);
    SBI_TRY(sbi_bytes_reserve(out, token->size));
    for (size_t at = 0; at < token->size;) {
        const int byte = sbi_character_to_byte(sbi_next_character(*token, &at));
        if (byte < 0) {
            return SB_OK;
        }
        out->data[out->size++] = (char)byte;
    }
    *token = sbi_text_of(out);
    return SB_OK;
}

static int hexadecimal(char digit) {
    const int small = digit | 0x20;
    return digit >= '0' && digit <= '9'   ? digit - '0'
           : small >= 'a' && small <= 'f' ? small - 'a' + 10
                                          : -1;
}

sb_status sbi_spelling_apply(const sbi_spelling *spelling, sbi_bytes scratch[2], sb_text *token,
                             bool first, bool *fell_back) {
    for (int i = 0; i < spelling->count; i++) {
        SBI_TRY(respell(&spelling->steps[i], scratch, token, first));
    }
    const char *name = token->data;
    *fell_back = spelling->coding == SBI_BYTES_FALLBACK && token->size == 6 &&
                 sbi_text_starts_with(*token, SBI_TEXT("<0x")) && hexadecimal(name[3]) >= 0 &&
                 hexadecimal(name[4]) >= 0 && name[5] == '>';
    if (*fell_back) {
        const char byte = (char)(16 * hexadecimal(name[3]) + hexadecimal(name[4]));
        sbi_bytes *out = other_than(scratch, *token);
        SBI_TRY(sbi_bytes_append(out, &byte, 1));
        *token = sbi_text_of(out);
    }
    return spelling->coding == SBI_BYTES_LEVEL ? read_bytes(scratch, token) : SB_OK;
}
