#include "formats/tokenizer/normalizer.h"

#include "base/integer.h"
#include "formats/tokenizer/forms.h"

enum {
    FORM,
    PREPEND,
    REPLACE,
    /* The rest take a character at a time. */
    LOWER_CASE,
    DROP_MARKS,
    DROP_ACCENTS,
    CLEAN,
    SPACE_IDEOGRAPHS
};

enum {
    GROWTH = 32,
    FREE_GROWTH = 4096
};

static sb_status add_step(sbi_normalizer *normalizer, int kind, int form) {
    SBI_TRY(sbi_room_for_step(normalizer->count));
    normalizer->steps[normalizer->count++] = (sbi_rewrite){kind, form};
    return SB_OK;
}

static sb_status read_plain(void *normalizer, const json_t *part, int kind) {
    (void)part;
    return add_step(normalizer, kind, 0);
}

static sb_status read_form(void *normalizer, const json_t *part, int form) {
    (void)part;
    return add_step(normalizer, FORM, form);
}

static sb_status read_insertion(void *section, const json_t *part, int kind) {
    sbi_normalizer *normalizer = section;
    SBI_TRY(add_step(normalizer, kind, 0));
    sbi_rewrite *step = &normalizer->steps[normalizer->count - 1];
    SBI_TRY(sbi_read_literal(part, kind == PREPEND ? "prepend" : "content", SBI_JSON_REQUIRED,
                             &step->content));
    return kind == REPLACE ? sbi_finder_read(&step->pattern, part) : SB_OK;
}

static sb_status read_bert(void *normalizer, const json_t *part, int variant) {
    (void)variant;
    bool clean, ideographs, lower;
    SBI_TRY(sbi_json_bool(part, "clean_text", SBI_JSON_REQUIRED, &clean));
    SBI_TRY(sbi_json_bool(part, "handle_chinese_chars", SBI_JSON_REQUIRED, &ideographs));
    SBI_TRY(sbi_json_bool(part, "lowercase", SBI_JSON_REQUIRED, &lower));
    bool accents = lower;
    SBI_TRY(sbi_json_bool(part, "strip_accents", SBI_JSON_OPTIONAL, &accents));
    const bool wanted[] = {clean, ideographs, accents, accents, lower};
    static const int kinds[] = {CLEAN, SPACE_IDEOGRAPHS, FORM, DROP_ACCENTS, LOWER_CASE};
    for (size_t i = 0; i < SBI_COUNT(kinds); i++) {
        SBI_TRY(wanted[i] ? add_step(normalizer, kinds[i], SBI_NFD) : SB_OK);
    }
    return SB_OK;
}

sb_status sbi_normalizer_read(sbi_normalizer *normalizer, const json_t *section) {
    static const sbi_part_reader readers[] = {
        {"NFC", read_form, SBI_NFC},           {"NFD", read_form, SBI_NFD},
        {"NFKC", read_form, SBI_NFKC},         {"NFKD", read_form, SBI_NFKD},
        {"Lowercase", read_plain, LOWER_CASE}, {"StripAccents", read_plain, DROP_MARKS},
        {"Prepend", read_insertion, PREPEND},  {"Replace", read_insertion, REPLACE},
        {"BertNormalizer", read_bert},         {NULL},
    };
    return sbi_read_parts(normalizer, section, "normalizers", readers);
}

void sbi_normalizer_free(sbi_normalizer *normalizer) {
    for (int i = 0; i < normalizer->count; i++) {
        sbi_finder_free(&normalizer->steps[i].pattern);
    }
}

bool sbi_normalizer_keeps_start(const sbi_normalizer *normalizer) {
    bool keeps = true;
    for (int i = 0; i < normalizer->count; i++) {
        const sbi_rewrite *step = &normalizer->steps[i];
        keeps &= step->kind == PREPEND ||
                 (step->kind == REPLACE && step->pattern.literal.size == 1 && step->content.size);
    }
    return keeps;
}

static sb_status rewrite_character(sbi_bytes *out, int step, uint32_t code) {
    const unsigned kind = sbi_character_kind(code);
    switch (step) {
    case LOWER_CASE: return sbi_append_lower_case(out, code);
    case DROP_MARKS: return kind & SBI_CHAR_MARK ? SB_OK : sbi_append_character(out, code);
    case DROP_ACCENTS: return kind & SBI_CHAR_ACCENT ? SB_OK : sbi_append_character(out, code);
    case CLEAN:
        code = kind & SBI_CHAR_SPACE ? ' ' : code;
        return kind & SBI_CHAR_CONTROL ? SB_OK : sbi_append_character(out, code);
    default:
        if (kind & SBI_CHAR_IDEOGRAPH) {
            SBI_TRY(sbi_append_character(out, ' '));
            SBI_TRY(sbi_append_character(out, code));
            code = ' ';
        }
        return sbi_append_character(out, code);
    }
}

/* It stops short once the result is over `most` bytes. */
static sb_status replace(sbi_bytes *out, const sbi_rewrite *step, sbi_search *search, sb_text text,
                         uint64_t most) {
    size_t done = 0;
    SBI_TRY(sbi_search_first(search, &step->pattern, text));
    while (search->start < text.size && out->size <= most) {
        SBI_TRY(sbi_bytes_append(out, text.data + done, search->start - done));
        SBI_TRY(sbi_bytes_append(out, step->content.data, step->content.size));
        done = search->end;
        SBI_TRY(sbi_search_next(search));
    }
    return sbi_bytes_append(out, text.data + done, text.size - done);
}

static sb_status rewrite(sbi_bytes *out, const sbi_rewrite *step, sbi_search *search, sb_text text,
                         uint64_t most) {
    switch (step->kind) {
    case FORM: return sbi_append_form(out, text, (sbi_form)step->form);
    case REPLACE: return replace(out, step, search, text, most);
    case PREPEND:
        SBI_TRY(sbi_bytes_append(out, step->content.data, step->content.size));
        return sbi_bytes_append(out, text.data, text.size);
    default:
        for (size_t at = 0; at < text.size;) {
            SBI_TRY(rewrite_character(out, step->kind, sbi_next_character(text, &at)));
        }
        return SB_OK;
    }
}

sb_status sbi_normalizer_apply(const sbi_normalizer *normalizer, sbi_normalizer_work *work,
                               sb_text *text) {
    const uint64_t most = FREE_GROWTH + GROWTH * (uint64_t)text->size;
    for (int i = 0; i < normalizer->count && text->size > 0; i++) {
        sbi_bytes *out = &work->texts[i % 2];
        out->size = 0;
        SBI_TRY(rewrite(out, &normalizer->steps[i], &work->search, *text, most));
        if (out->size > most) {
            return SBI_FAIL(SB_ERROR_VALUE, "the normalizer makes the text over %d times as long",
                            GROWTH);
        }
        *text = sbi_text_of(out);
    }
    return SB_OK;
}

void sbi_normalizer_work_free(sbi_normalizer_work *work) {
    sbi_bytes_free(&work->texts[0]);
    sbi_bytes_free(&work->texts[1]);
    sbi_search_free(&work->search);
}
