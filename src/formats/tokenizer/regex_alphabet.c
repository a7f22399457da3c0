/* An alphabet is a list of runs, as uint32_t: the first code point times 256, plus the byte. */
#include "formats/tokenizer/regex_alphabet.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

/* A bit for each set that has the character. */
typedef struct membership {
    uint8_t bits[SBI_REGEX_SETS / 8];
} membership;

/* Also lowers `*end` to the next code point at which that may change. */
static membership membership_of(const sbi_regex_syntax *syntax, uint32_t code, uint32_t *end) {
    const uint32_t *ranges = (const uint32_t *)(const void *)syntax->ranges.data;
    const unsigned kind = sbi_character_kind(code);
    membership member = {{0}};
    for (int i = 0; i < syntax->set_count; i++) {
        const sbi_character_set *set = &syntax->sets[i];
        bool has = set->categories[(kind & SBI_CHAR_SPACE) != 0] >> (kind & SBI_CATEGORY_MASK) & 1;
        for (size_t r = set->first_range; r < set->end_range; r += 2) {
            const uint32_t edge = ranges[r] > code ? ranges[r] : ranges[r + 1];
            has |= ranges[r] <= code && code < ranges[r + 1];
            *end = edge > code && edge < *end ? edge : *end;
        }
        member.bits[i / 8] |= (uint8_t)((has != set->negated) << i % 8);
    }
    return member;
}

static sb_status find_letters(sbi_bytes *alphabet, membership letters[256],
                              const sbi_regex_syntax *syntax) {
    uint32_t count = 0, latest = 0;
    for (uint32_t code = 0, end; code < SBI_CODE_POINTS; code = end) {
        end = sbi_character_run_end(code);
        const membership member = membership_of(syntax, code, &end);
        uint32_t byte = code < 0x80 ? code : 0x80;
        while (byte < count && memcmp(&letters[byte], &member, sizeof member) != 0) {
            byte++;
        }
        if (byte == 256) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED, "the regular expression tells apart more than "
                                                  "128 kinds of character outside ASCII");
        }
        letters[byte] = member;
        count += byte == count;
        if (byte >= 0x80 && byte != latest) {
            SBI_TRY(sbi_bytes_append(alphabet, &(uint32_t){code << 8 | byte}, sizeof(uint32_t)));
        }
        latest = byte;
    }
    return SB_OK;
}

static sb_status append_set(sbi_bytes *pattern, const membership letters[256], int set) {
    static const char nothing[] = "^\\x00-\\xff";
    SBI_TRY(sbi_bytes_append(pattern, "[", 1));
    const size_t start = pattern->size;
    for (unsigned byte = 0; byte < 256; byte++) {
        if (letters[byte].bits[set / 8] >> set % 8 & 1) {
            char escape[8];
            snprintf(escape, sizeof escape, "\\x%02x", byte);
            SBI_TRY(sbi_bytes_append(pattern, escape, 4));
        }
    }
    SBI_TRY(sbi_bytes_append(pattern, nothing, pattern->size == start ? sizeof nothing - 1 : 0));
    return sbi_bytes_append(pattern, "]", 1);
}

sb_status sbi_regex_alphabet_make(sbi_bytes *alphabet, sbi_bytes *pattern,
                                  const sbi_regex_syntax *syntax) {
    membership letters[256] = {{{0}}};
    SBI_TRY(find_letters(alphabet, letters, syntax));
    SBI_TRY(sbi_bytes_reserve(pattern, 0));
    int set = 0;
    for (size_t i = 0; i < syntax->outline.size; i++) {
        const char *item = &syntax->outline.data[i];
        SBI_TRY(*item == SBI_REGEX_SET ? append_set(pattern, letters, set++)
                                       : sbi_bytes_append(pattern, item, 1));
    }
    return SB_OK;
}

static uint8_t byte_for(const sbi_bytes *alphabet, uint32_t code) {
    const uint32_t *run = (const uint32_t *)(const void *)alphabet->data;
    for (size_t count = alphabet->size / sizeof *run; count > 1; count -= count / 2) {
        run += run[count / 2] >> 8 <= code ? count / 2 : 0;
    }
    return (uint8_t)*run;
}

sb_status sbi_regex_alphabet_spell(const sbi_bytes *alphabet, sbi_bytes *out, sb_text text) {
    out->size = 0;
    SBI_TRY(sbi_bytes_reserve(out, text.size));
    for (size_t at = 0; at < text.size;) {
        const uint32_t code = sbi_next_character(text, &at);
        out->data[out->size++] = (char)(code < 0x80 ? code : byte_for(alphabet, code));
    }
    return SB_OK;
}
