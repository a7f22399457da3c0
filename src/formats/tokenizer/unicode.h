/* Characters, by a table of our own, so that token ids never depend on the host's libraries. */
#ifndef SBI_FORMATS_TOKENIZER_UNICODE_H
#define SBI_FORMATS_TOKENIZER_UNICODE_H

#include <stdbool.h>

#include "formats/utf8.h"
#include "samebits/text.h"

#define SBI_CODE_POINTS 0x110000

/* A character's kind is the index of its general category here, plus its classes. */
#define SBI_CATEGORIES 29
#define SBI_CATEGORY_MASK 31U
extern const char sbi_category_names[SBI_CATEGORIES][3];

typedef enum sbi_character_class {
    SBI_CHAR_SPACE = 1 << 5,
    SBI_CHAR_NUMERIC = 1 << 6,
    SBI_CHAR_WORD = 1 << 7,
    SBI_CHAR_PUNCTUATION = 1 << 8, /* these four are BERT's */
    SBI_CHAR_CONTROL = 1 << 9,
    SBI_CHAR_IDEOGRAPH = 1 << 10,
    SBI_CHAR_ACCENT = 1 << 11,
    SBI_CHAR_MARK = 1 << 12,
    SBI_CHAR_NORMALIZES = 1 << 13, /* has a decomposition or a combining class */
    SBI_CHAR_COMPOSES = 1 << 14    /* may join the character before it */
} sbi_character_class;

unsigned sbi_character_kind(uint32_t code);

/* Where the next run of like characters starts; SBI_CODE_POINTS after the last. */
uint32_t sbi_character_run_end(uint32_t code);

sb_status sbi_append_lower_case(sbi_bytes *text, uint32_t code);

static inline sb_text sbi_text_of(const sbi_bytes *bytes) {
    return (sb_text){bytes->data ? bytes->data : "", bytes->size};
}

static inline sb_text sbi_text_between(sb_text text, size_t start, size_t end) {
    return (sb_text){text.data + start, end - start};
}

static inline bool sbi_is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* These two take valid UTF-8, and move `*at` over the character after it, or before it. */
static inline uint32_t sbi_next_character(sb_text text, size_t *at) {
    uint32_t code = (uint8_t)text.data[(*at)++];
    if (code >= 0x80) {
        int tail = 1 + (code >= 0xe0) + (code >= 0xf0);
        for (code &= 0x3fU >> tail; tail > 0; tail--) {
            code = code << 6 | (text.data[(*at)++] & 0x3f);
        }
    }
    return code;
}

static inline uint32_t sbi_previous_character(sb_text text, size_t *at) {
    do {
        --*at;
    } while (sbi_is_continuation(text.data[*at]));
    size_t end = *at;
    return sbi_next_character(text, &end);
}

/* Byte-level tokens spell each byte as a visible character. The second gives -1 for any other. */
uint32_t sbi_byte_to_character(uint8_t byte);
int sbi_character_to_byte(uint32_t code);

#endif
