#include "formats/shown.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "formats/utf8.h"

/* Whether a terminal would act on the character or hide it, rather than show it. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x200b || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

size_t sbi_show_character(const char *text, size_t size, char shown[8]) {
    uint32_t code;
    const size_t length = sbi_utf8_next(text, size, &code);
    if (length > 0 && !is_control(code)) {
        memcpy(shown, text, length);
        shown[length] = '\0';
    } else if (length > 1) {
        snprintf(shown, 8, "\\u%04x", (unsigned)(code & 0xffff));
    } else {
        snprintf(shown, 8, "\\x%02x", (unsigned)(uint8_t)text[0]);
    }
    return length > 0 ? length : 1;
}

void sbi_show_text(char *to, size_t room, const char *text, size_t size) {
    size_t at = 0, used = 0;
    for (; at < size && used + 8 + sizeof "..." <= room; used += strlen(to + used)) {
        at += sbi_show_character(text + at, size - at, to + used);
    }
    snprintf(to + used, room - used, "%s", at < size ? "..." : "");
}

sbi_excerpt sbi_excerpt_of(const char *text, size_t size) {
    sbi_excerpt excerpt;
    sbi_show_text(excerpt.text, sizeof excerpt.text, text, size);
    return excerpt;
}
