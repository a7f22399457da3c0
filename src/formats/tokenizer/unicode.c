#include "formats/tokenizer/unicode.h"

#include "base/error.h"
#include "base/integer.h"
#include "formats/tokenizer/unicode_table.h"

#define RUNS (SBI_COUNT(runs))

const char sbi_category_names[SBI_CATEGORIES][3] = {
    "Cn", "Cc", "Cf", "Co", "Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "No",
    "Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Po", "Sm", "Sc", "Sk", "So", "Zs", "Zl", "Zp"};

static size_t run_of(uint32_t code) {
    if (code < 0x80) {
        return code;
    }
    size_t low = 0;
    for (size_t count = RUNS; count > 1; count -= count / 2) {
        low += runs[low + count / 2] >> 8 <= code ? count / 2 : 0;
    }
    return low;
}

unsigned sbi_character_kind(uint32_t code) {
    return kinds[runs[run_of(code)] & 0xff];
}

uint32_t sbi_character_run_end(uint32_t code) {
    const size_t next = run_of(code) + 1;
    return next < RUNS ? runs[next] >> 8 : SBI_CODE_POINTS;
}

sb_status sbi_append_lower_case(sbi_bytes *text, uint32_t code) {
    if (code == 0x130) { /* a capital I with a dot keeps the dot */
        SBI_TRY(sbi_append_character(text, 'i'));
        return sbi_append_character(text, 0x307);
    }
    const int32_t wanted = (int32_t)code;
    size_t low = 0;
    for (size_t n = code < 0x80 ? 1 : SBI_COUNT(capitals); n > 1; n -= n / 2) {
        low += capitals[low + n / 2][0] <= wanted ? n / 2 : 0;
    }
    const int32_t *run = capitals[low];
    const bool capital = wanted >= run[0] && wanted <= run[1] && (wanted - run[0]) % run[2] == 0;
    return sbi_append_character(text, (uint32_t)(capital ? wanted + run[3] : wanted));
}

/* The 68 bytes that are not visible in Latin-1 take U+0100 and on, in order. */
uint32_t sbi_byte_to_character(uint8_t byte) {
    if (byte <= 0x20) {
        return 0x100U + byte;
    }
    if (byte >= 0x7f && byte <= 0xa0) {
        return 0x121U + byte - 0x7f;
    }
    return byte == 0xad ? 0x143 : byte;
}

int sbi_character_to_byte(uint32_t code) {
    const uint8_t byte = (uint8_t)(code <= 0x120  ? code
                                   : code < 0x143 ? code - 0x121 + 0x7f
                                                  : 0xad);
    return sbi_byte_to_character(byte) == code ? byte : -1;
}
