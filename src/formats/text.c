#include "formats/text.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/sha256.h"
#include "formats/signatures.h"
#include "formats/utf8.h"

typedef enum encoding {
    BYTES,
    UTF16_LITTLE,
    UTF16_BIG
} encoding;

/* Without a mark, UTF-16 shows in the zero high bytes of ASCII characters, which are most of any
 * table or JSON file. */
static encoding detect(const sbi_bytes *text, size_t *mark) {
    const uint8_t *bytes = (const uint8_t *)text->data;
    *mark = 0;
    if (text->size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        *mark = 3;
        return BYTES;
    }
    if (text->size >= 2 && bytes[0] >= 0xfe && (bytes[0] ^ bytes[1]) == 1) {
        *mark = 2;
        return bytes[0] == 0xff ? UTF16_LITTLE : UTF16_BIG;
    }
    const size_t units = (text->size < SBI_TEXT_SAMPLE ? text->size : SBI_TEXT_SAMPLE) / 2;
    size_t little = 0, big = 0;
    for (size_t i = 0; i < units; i++) {
        little += bytes[2 * i] != 0 && bytes[2 * i + 1] == 0;
        big += bytes[2 * i] == 0 && bytes[2 * i + 1] != 0;
    }
    return little > units / 2 ? UTF16_LITTLE : big > units / 2 ? UTF16_BIG : BYTES;
}

bool sbi_text_is_likely(const sbi_bytes *start) {
    size_t mark;
    if (detect(start, &mark) != BYTES) {
        return true;
    }
    /* One stray NUL in text is reported later, with its line. */
    size_t controls = 0;
    for (size_t i = 0; i < start->size; i++) {
        const uint8_t byte = (uint8_t)start->data[i];
        controls += byte < '\t' || (byte > '\r' && byte < 0x1a);
    }
    return controls < 2 || controls <= start->size / 100;
}

static uint32_t unit_at(const sbi_bytes *from, size_t at, encoding order) {
    const uint8_t *bytes = (const uint8_t *)from->data + at;
    return order == UTF16_BIG ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0];
}

static sb_status from_utf16(sbi_bytes *to, const sbi_bytes *from, size_t at, encoding order) {
    if (from->size % 2 != 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the UTF-16 text is cut off within a character");
    }
    for (; at < from->size; at += 2) {
        uint32_t code = unit_at(from, at, order);
        if (code >= 0xd800 && code < 0xe000) {
            const uint32_t low = at + 2 < from->size ? unit_at(from, at + 2, order) : 0;
            if (code >= 0xdc00 || low < 0xdc00 || low >= 0xe000) {
                return SBI_FAIL(SB_ERROR_FORMAT, "the UTF-16 text is damaged at byte %zu", at);
            }
            code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
            at += 2;
        }
        SBI_TRY(sbi_append_character(to, code));
    }
    return SB_OK;
}

sb_status sbi_text_decode(sbi_bytes *text) {
    size_t mark;
    const encoding found = detect(text, &mark);
    if (found != BYTES) {
        sbi_bytes wide = *text;
        *text = (sbi_bytes){0};
        const sb_status status = from_utf16(text, &wide, mark, found);
        sbi_bytes_free(&wide);
        SBI_TRY(status);
    } else if (mark > 0) {
        text->size -= mark;
        memmove(text->data, text->data + mark, text->size);
    }
    SBI_TRY(sbi_bytes_reserve(text, 1));
    text->data[text->size] = '\0';
    if (strlen(text->data) == text->size) {
        return SB_OK;
    }
    size_t line = 1;
    for (const char *at = text->data; *at; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    return SBI_FAIL(SB_ERROR_FORMAT, "line %zu holds a NUL, so this is not UTF-8 or UTF-16 text",
                    line);
}

static sb_status read_text(sbi_bytes *text, sbi_input *input, uint64_t limit) {
    const bool too_long = input->left > 0 && (uint64_t)input->left > limit;
    SBI_TRY(sbi_input_append(input, text, SBI_TEXT_SAMPLE));
    SBI_TRY(sbi_refuse_known_file(text->data, text->size, "JSON"));
    if (!sbi_text_is_likely(text)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "this is not UTF-8 or UTF-16 text");
    }
    SBI_TRY(sbi_input_append(input, text, too_long ? 0 : limit));
    if (too_long || text->size > limit) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the file is over the limit of %" PRIu64 " bytes", limit);
    }
    return SB_OK;
}

sb_status sbi_text_load(sbi_bytes *text, const char *path, uint64_t limit, char *digest) {
    sbi_input input;
    SBI_TRY(sbi_input_open(&input, path));
    const sb_status status = read_text(text, &input, limit);
    sbi_input_close(&input);
    SBI_TRY(status);
    if (digest) {
        sbi_sha256 hash;
        sbi_sha256_init(&hash);
        sbi_sha256_update(&hash, text->data, text->size);
        sbi_sha256_finish(&hash, digest);
    }
    return sbi_text_decode(text);
}
