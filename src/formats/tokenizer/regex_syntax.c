#include "formats/tokenizer/regex_syntax.h"

#include <string.h>

#include "formats/tokenizer/parts.h"

enum {
    DEEPEST = 16,
    NO_LITERAL = SBI_CODE_POINTS
};

typedef struct reader {
    sbi_regex_syntax *syntax;
    sb_text pattern;
    size_t at, item; /* item is where the construct being read starts */
    bool caseless;
    uint32_t previous; /* the latest literal, in lower case, if it is the item before this one */
} reader;

static sb_status refuse(const reader *in) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "the regular expression is not supported at `%s`",
                    sbi_excerpt_of(in->pattern.data + in->item, in->pattern.size - in->item).text);
}

static bool comes(const reader *in, const char *string) {
    return sbi_text_starts_with(sbi_text_between(in->pattern, in->at, in->pattern.size),
                                (sb_text){string, strlen(string)});
}

static bool take(reader *in, const char *string) {
    const bool found = comes(in, string);
    in->at += found ? strlen(string) : 0;
    return found;
}

/* The index of the next byte in `choices`, which is then passed; -1 if it isn't there. */
static int take_any(reader *in, const char *choices) {
    const bool more = in->at < in->pattern.size && in->pattern.data[in->at];
    const char *found = more ? strchr(choices, in->pattern.data[in->at]) : NULL;
    in->at += found != NULL;
    return found ? (int)(found - choices) : -1;
}

static sb_status emit(reader *in, const char *string) {
    return sbi_bytes_append(&in->syntax->outline, string, strlen(string));
}

static sb_status add_range(reader *in, uint32_t first, uint32_t last) {
    const uint32_t range[] = {first, last + 1};
    return sbi_bytes_append(&in->syntax->ranges, range, sizeof range);
}

/* Only ASCII may ignore case. Two other characters fold to its letters. */
static sb_status add_literals(reader *in, uint32_t first, uint32_t last) {
    if (first > last || (in->caseless && last >= 0x80)) {
        return refuse(in);
    }
    for (uint32_t code = first; in->caseless && code <= last; code++) {
        const uint32_t small = code | 0x20, other = small == 's' ? 0x17f : 0x212a;
        if (small >= 'a' && small <= 'z') {
            SBI_TRY(add_range(in, code ^ 0x20, code ^ 0x20));
        }
        if (small == 's' || small == 'k') {
            SBI_TRY(add_range(in, other, other));
        }
    }
    return add_range(in, first, last);
}

static uint32_t categories_named(const char *name, size_t size) {
    uint32_t mask = 0;
    for (int i = 0; i < SBI_CATEGORIES && (size == 1 || size == 2); i++) {
        mask |= (uint32_t)(memcmp(sbi_category_names[i], name, size) == 0) << i;
    }
    return mask;
}

/* \s, \d, \p{..} and their opposites. `*found` is false if something else is next. */
static sb_status read_property(reader *in, sbi_character_set *set, bool *found) {
    const bool opposite = comes(in, "\\S") || comes(in, "\\D") || comes(in, "\\P");
    uint32_t masks[2] = {0, UINT32_MAX};
    *found = true;
    if (take(in, "\\d") || take(in, "\\D")) {
        masks[0] = masks[1] = categories_named("Nd", 2);
    } else if (take(in, "\\p{") || take(in, "\\P{")) {
        const char *name = in->pattern.data + in->at;
        const char *end = memchr(name, '}', in->pattern.size - in->at);
        masks[0] = masks[1] = end ? categories_named(name, (size_t)(end - name)) : 0;
        if (!masks[0] || in->caseless) {
            return refuse(in);
        }
        in->at += (size_t)(end - name) + 1;
    } else if (!take(in, "\\s") && !take(in, "\\S")) {
        *found = false;
        return SB_OK;
    }
    for (int i = 0; i < 2; i++) {
        set->categories[i] |= opposite ? ~masks[i] : masks[i];
    }
    return opposite && in->caseless ? refuse(in) : SB_OK;
}

static bool read_hexadecimal(reader *in, int least, int most, uint32_t *code) {
    int count = 0;
    *code = 0;
    for (int digit; count < most && (digit = take_any(in, "0123456789abcdefABCDEF")) >= 0;
         count++) {
        *code = *code << 4 | (uint32_t)(digit < 16 ? digit : digit - 6);
    }
    return count >= least && *code < SBI_CODE_POINTS;
}

static bool read_literal(reader *in, uint32_t *code) {
    if (take(in, "\\x{")) {
        return read_hexadecimal(in, 1, 6, code) && take(in, "}");
    }
    if (take(in, "\\x")) { /* above ASCII it is a byte of UTF-8 */
        return read_hexadecimal(in, 2, 2, code) && *code < 0x80;
    }
    if (take(in, "\\u")) {
        return read_hexadecimal(in, 4, 4, code);
    }
    const bool escaped = take(in, "\\");
    const int control = escaped ? take_any(in, "tnvfr") : -1;
    if (control >= 0) {
        *code = '\t' + (uint32_t)control;
        return true;
    }
    if (in->at == in->pattern.size) {
        return false;
    }
    *code = sbi_next_character(in->pattern, &in->at);
    return !escaped || *code == '_' || !(sbi_character_kind(*code) & SBI_CHAR_WORD);
}

static sb_status read_member(reader *in, sbi_character_set *set) {
    bool property;
    SBI_TRY(read_property(in, set, &property));
    uint32_t first = 0, last;
    if (!property && (comes(in, "&&") || comes(in, "]") || !read_literal(in, &first))) {
        return refuse(in);
    }
    last = first;
    if (!comes(in, "-]") && take(in, "-") &&
        (property || comes(in, "[") || comes(in, "&&") || !read_literal(in, &last))) {
        return refuse(in);
    }
    return property ? SB_OK : add_literals(in, first, last);
}

/* After the [. A class within a class adds its members. */
static sb_status read_class(reader *in, sbi_character_set *set) {
    set->negated = take(in, "^");
    if (set->negated && in->caseless) {
        return refuse(in);
    }
    for (int depth = 1; depth > 0;) {
        while (take(in, "[")) {
            depth++;
            if (comes(in, "^") || comes(in, ":")) {
                return refuse(in);
            }
        }
        SBI_TRY(read_member(in, set));
        while (depth > 0 && take(in, "]")) {
            depth--;
        }
    }
    return SB_OK;
}

/* Ignoring case, "ss" also matches U+00DF, and "st", "ff", "fi" and "fl" their ligatures. */
static bool is_ligature(uint32_t first, uint32_t second) {
    return (first == 's' && (second == 's' || second == 't')) ||
           (first == 'f' && (second == 'f' || second == 'i' || second == 'l'));
}

static sb_status fill_set(reader *in, sbi_character_set *set, uint32_t previous) {
    if (take(in, "[")) {
        return read_class(in, set);
    }
    if (take(in, ".")) {
        set->negated = true;
        return add_range(in, '\n', '\n');
    }
    bool property;
    SBI_TRY(read_property(in, set, &property));
    if (property) {
        return SB_OK;
    }
    uint32_t code;
    if (take_any(in, "?*+{") >= 0 || !read_literal(in, &code) ||
        (in->caseless && is_ligature(previous, code | 0x20))) {
        return refuse(in);
    }
    in->previous = code | 0x20;
    return add_literals(in, code, code);
}

static sb_status read_set(reader *in) {
    sbi_regex_syntax *syntax = in->syntax;
    if (syntax->set_count == SBI_REGEX_SETS) {
        return SBI_FAIL(
            SB_ERROR_UNSUPPORTED,
            "the regular expression is not supported: it has over %d literals and classes",
            SBI_REGEX_SETS);
    }
    sbi_character_set *set = &syntax->sets[syntax->set_count++];
    const uint32_t previous = in->previous;
    in->previous = NO_LITERAL;
    set->first_range = syntax->ranges.size / sizeof(uint32_t);
    SBI_TRY(fill_set(in, set, previous));
    set->end_range = syntax->ranges.size / sizeof(uint32_t);
    return emit(in, (const char[]){SBI_REGEX_SET, '\0'});
}

static bool take_digits(reader *in) {
    const size_t start = in->at;
    while (take_any(in, "0123456789") >= 0) {
    }
    return in->at > start;
}

/* The two libraries disagree on a + or ? after braces. (?C) lets the matcher count its work. */
static sb_status read_repeat(reader *in, bool after_group) {
    in->item = in->at;
    if (take_any(in, "?*+") >= 0) {
        take_any(in, "?+");
    } else if (take(in, "{")) {
        const bool valid = take_digits(in);
        if (take(in, ",")) {
            take_digits(in);
        }
        if (!valid || !take(in, "}")) {
            return refuse(in);
        }
    }
    const size_t size = in->at - in->item;
    SBI_TRY(sbi_bytes_append(&in->syntax->outline, in->pattern.data + in->item, size));
    return size > 0 || after_group ? emit(in, "(?C)") : SB_OK;
}

static sb_status read_branches(reader *in, int depth);

/* After the (. */
static sb_status read_group(reader *in, int depth) {
    static const char *const heads[][2] = {
        {"?i:", "(?:"}, {"?:", "(?:"},   {"?>", "(?>"},   {"?=", "(?="},
        {"?!", "(?!"},  {"?<=", "(?<="}, {"?<!", "(?<!"}, {"", "(?:"},
    };
    size_t kind = 0;
    while (!take(in, heads[kind][0])) {
        kind++;
    }
    if (comes(in, "?")) {
        return refuse(in);
    }
    if (depth == DEEPEST) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "the regular expression is not supported: its groups nest over %d deep",
                        DEEPEST);
    }
    const size_t start = in->item;
    const bool caseless = in->caseless;
    in->caseless |= kind == 0;
    SBI_TRY(emit(in, heads[kind][1]));
    SBI_TRY(read_branches(in, depth + 1));
    in->caseless = caseless;
    in->item = start;
    return take(in, ")") ? emit(in, ")") : refuse(in);
}

static sb_status read_branches(reader *in, int depth) {
    while (in->at < in->pattern.size && !comes(in, ")")) {
        in->item = in->at;
        const int mark = take_any(in, "|^$");
        if (mark >= 0) { /* the anchors are those of lines */
            in->previous = NO_LITERAL;
            SBI_TRY(emit(in, (const char *[]){"|", "(?<![^\\n])(?!\\z)", "(?![^\\n])"}[mark]));
        } else {
            const bool group = take(in, "(");
            SBI_TRY(group ? read_group(in, depth) : read_set(in));
            SBI_TRY(read_repeat(in, group));
        }
    }
    return SB_OK;
}

sb_status sbi_regex_syntax_read(sbi_regex_syntax *syntax, sb_text pattern) {
    if (pattern.size > SBI_REGEX_LONGEST) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "the regular expression is over the limit of %d bytes", SBI_REGEX_LONGEST);
    }
    reader in = {syntax, pattern, .previous = NO_LITERAL};
    SBI_TRY(read_branches(&in, 0));
    in.item = in.at;
    return in.at == pattern.size ? SB_OK : refuse(&in);
}

void sbi_regex_syntax_free(sbi_regex_syntax *syntax) {
    sbi_bytes_free(&syntax->outline);
    sbi_bytes_free(&syntax->ranges);
}
