#include "llm/transcript.h"

#include <string.h>

#include "base/error.h"
#include "formats/utf8.h"

sb_status sbi_transcript_begin(sbi_transcript *t, sb_text prompt) {
    SBI_TRY(sbi_bytes_append(&t->text, prompt.size ? prompt.data : "", prompt.size));
    SBI_TRY(sbi_bytes_append(&t->text, "", 1));
    t->settled = --t->text.size;
    return SB_OK;
}

/* There is room. */
static void put(sbi_transcript *t, const void *data, size_t size) {
    memcpy(t->text.data + t->text.size, data, size);
    t->text.size += size;
    t->partial_size = 0;
}

static void put_replacement(sbi_transcript *t) {
    put(t, SBI_REPLACEMENT, strlen(SBI_REPLACEMENT));
}

static void put_byte(sbi_transcript *t, char byte) {
    int missing;
    t->partial[t->partial_size++] = byte;
    if (sbi_utf8_begun(t->partial, t->partial_size, &missing) < t->partial_size) {
        put_replacement(t);
        put_byte(t, byte); /* it may start the next character */
    } else if (missing < 0) {
        put_replacement(t);
    } else if (missing == 0) {
        put(t, t->partial, t->partial_size);
    }
}

/* Whether a stop string starts at `at`, and whether more text could make one. */
static bool find_stop(const sbi_bytes *text, size_t at, const sb_llm_options *options,
                      bool *possible) {
    const size_t left = text->size - at;
    for (int64_t i = 0; i < options->stop_count; i++) {
        const size_t size = strlen(options->stops[i]);
        if (memcmp(text->data + at, options->stops[i], size < left ? size : left) == 0) {
            *possible = true;
            if (size <= left) {
                return true;
            }
        }
    }
    return false;
}

sb_status sbi_transcript_add(sbi_transcript *t, sb_text bytes, bool is_last,
                             const sb_llm_options *options, bool *stopped) {
    SBI_TRY(sbi_bytes_reserve(&t->text, 3 * (bytes.size + sizeof t->partial)));
    for (size_t i = 0; i < bytes.size; i++) {
        put_byte(t, bytes.data[i]);
    }
    if (is_last && t->partial_size > 0) {
        put_replacement(t);
    }
    bool possible = false;
    size_t at = t->settled;
    for (; at < t->text.size && !find_stop(&t->text, at, options, &possible); at++) {
        t->settled += !possible;
    }
    *stopped = at < t->text.size;
    t->text.size = at;
    t->text.data[at] = '\0';
    t->settled = *stopped || is_last ? at : t->settled;
    return SB_OK;
}
