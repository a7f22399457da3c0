#include "formats/utf8.h"

#include <stdbool.h>

#include "base/error.h"

size_t sbi_utf8_next(const char *text, size_t size, uint32_t *code) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (*code < 0x80) {
        return 1;
    }
    const size_t tail = (*code >= 0xc0) + (*code >= 0xe0) + (*code >= 0xf0);
    if (tail == 0 || tail >= size || *code >= 0xf8) {
        return 0;
    }
    *code &= 0x3fU >> tail;
    for (size_t i = 1; i <= tail; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[tail] || *code > 0x10ffff || surrogate ? 0 : tail + 1;
}

size_t sbi_utf8_valid_size(const char *text, size_t size) {
    uint32_t code;
    size_t at = 0;
    for (size_t length; at < size && (length = sbi_utf8_next(text + at, size - at, &code)) > 0;) {
        at += length;
    }
    return at;
}

size_t sbi_utf8_begun(const char *text, size_t size, int *missing) {
    const unsigned lead = (uint8_t)text[0];
    *missing = lead < 0x80                  ? 0
               : lead < 0xc2 || lead > 0xf4 ? -1
                                            : 1 + (lead >= 0xe0) + (lead >= 0xf0);
    /* The second byte rules out long forms, surrogates and what is past U+10FFFF. */
    unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t end = 1;
    for (; *missing > 0 && end < size; end++, --*missing) {
        if ((uint8_t)text[end] < least || (uint8_t)text[end] > most) {
            break;
        }
        least = 0x80;
        most = 0xbf;
    }
    return end;
}

sb_status sbi_append_character(sbi_bytes *text, uint32_t code) {
    if (text->capacity - text->size < 4) {
        SBI_TRY(sbi_bytes_reserve(text, 4));
    }
    const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text->data[text->size++] = (char)(tail ? 0xff80U >> tail | code >> 6 * tail : code);
    for (int i = tail - 1; i >= 0; i--) {
        text->data[text->size++] = (char)(0x80 | (code >> 6 * i & 0x3f));
    }
    return SB_OK;
}
