#include "llm/transcript.h"

#include <string.h>

#include "base/error.h"

static const char replacement[] = "\xef\xbf\xbd";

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

/* 0 if no character starts with this byte. */
static int character_size(uint8_t first) {
    return first < 0x80   ? 1
           : first < 0xc2 ? 0
           : first < 0xe0 ? 2
           : first < 0xf0 ? 3
           : first < 0xf5 ? 4
                          : 0;
}

/* The second byte rules out overlong forms, surrogates and codes past U+10FFFF. */
static bool continues(const sbi_transcript *t, uint8_t byte) {
    const uint8_t first = t->partial_size == 1 ? t->partial[0] : 0;
    const int least = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    const int most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    return byte >= least && byte <= most;
}

static void put_byte(sbi_transcript *t, uint8_t byte) {
    if (t->partial_size > 0 && !continues(t, byte)) {
        put(t, replacement, 3);
    }
    t->partial[t->partial_size++] = byte;
    const int size = character_size(t->partial[0]);
    if (size == 0) {
        put(t, replacement, 3);
    } else if (size == t->partial_size) {
        put(t, t->partial, (size_t)size);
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
        put_byte(t, (uint8_t)bytes.data[i]);
    }
    if (is_last && t->partial_size > 0) {
        put(t, replacement, 3);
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
