/* utf8proc is asked only about characters that our table marks. Those are all in Unicode 9, and
 * Unicode never changes an assigned character's decomposition, combining class or composition, so
 * every utf8proc from 2.0 on gives the same answers. Any later character is left as it is. */
#include "formats/tokenizer/forms.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "base/error.h"

enum {
    LONGEST_DECOMPOSITION = 18
};

typedef struct unit {
    uint32_t code, combining;
    size_t place; /* keeps the sort stable */
} unit;

static bool normalizes(uint32_t code) {
    return sbi_character_kind(code) & SBI_CHAR_NORMALIZES;
}

static sb_status decompose(sbi_bytes *units, uint32_t code, sbi_form form) {
    utf8proc_int32_t parts[LONGEST_DECOMPOSITION] = {(utf8proc_int32_t)code};
    utf8proc_ssize_t count = 1;
    const bool known = normalizes(code);
    if (known) {
        const utf8proc_option_t how = UTF8PROC_DECOMPOSE | (form & SBI_NFKD ? UTF8PROC_COMPAT : 0);
        int unused = 0;
        count = utf8proc_decompose_char(parts[0], parts, LONGEST_DECOMPOSITION, how, &unused);
    }
    for (utf8proc_ssize_t i = 0; i < count && i < LONGEST_DECOMPOSITION; i++) {
        const int combining = known ? utf8proc_get_property(parts[i])->combining_class : 0;
        const unit part = {(uint32_t)parts[i], (uint32_t)combining, units->size};
        SBI_TRY(sbi_bytes_append(units, &part, sizeof part));
    }
    return SB_OK;
}

static int compare_units(const void *left, const void *right) {
    const unit *a = left, *b = right;
    return a->combining != b->combining ? (int)a->combining - (int)b->combining
                                        : (a->place > b->place) - (a->place < b->place);
}

static void order_marks(unit *units, size_t count) {
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && units[end].combining != 0) {
            end++;
        }
        if (end - start > 1) {
            qsort(units + start, end - start, sizeof *units, compare_units);
        }
    }
}

static bool join(unit *starter, uint32_t code) {
    utf8proc_int32_t pair[] = {(utf8proc_int32_t)starter->code, (utf8proc_int32_t)code};
    if (!(sbi_character_kind(code) & SBI_CHAR_COMPOSES) ||
        utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) != 1 ||
        !normalizes((uint32_t)pair[0])) {
        return false;
    }
    starter->code = (uint32_t)pair[0];
    return true;
}

/* Returns how many units are left. */
static size_t compose(unit *units, size_t count) {
    unit *starter = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const bool reaches = starter && (starter == &units[kept - 1] ||
                                         units[kept - 1].combining < units[i].combining);
        if (!reaches || !join(starter, units[i].code)) {
            units[kept] = units[i];
            starter = units[kept].combining == 0 ? &units[kept] : starter;
            kept++;
        }
    }
    return kept;
}

static sb_status flush(sbi_bytes *out, sbi_bytes *held, sbi_form form) {
    unit *units = (unit *)(void *)held->data;
    size_t count = held->size / sizeof *units;
    if (!units) {
        return SB_OK;
    }
    held->size = 0;
    order_marks(units, count);
    if (form & SBI_NFC) {
        count = compose(units, count);
    }
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(sbi_append_character(out, units[i].code));
    }
    return SB_OK;
}

static sb_status append_form(sbi_bytes *out, sbi_bytes *held, sb_text text, sbi_form form) {
    for (size_t at = 0; at < text.size;) {
        const uint32_t code = sbi_next_character(text, &at);
        /* Nothing moves or joins across the start of such a character. */
        if (!(sbi_character_kind(code) & (SBI_CHAR_NORMALIZES | SBI_CHAR_COMPOSES))) {
            SBI_TRY(flush(out, held, form));
        }
        SBI_TRY(decompose(held, code, form));
    }
    return flush(out, held, form);
}

sb_status sbi_append_form(sbi_bytes *out, sb_text text, sbi_form form) {
    sbi_bytes held = {0};
    const sb_status status = append_form(out, &held, text, form);
    sbi_bytes_free(&held);
    return status;
}
