#include "formats/tokenizer/finder.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "formats/tokenizer/regex_alphabet.h"

/* A search fails rather than take time that grows faster than its text. */
enum {
    FREE_STEPS = 1 << 16,
    STEPS_PER_CHARACTER = 128,
    HEAP_KIB = 64 << 10
};

static sb_status no_memory(void) {
    return SBI_FAIL(SB_ERROR_MEMORY, "out of memory for a regular expression");
}

/* PCRE2's shortcuts are off, so that every version of it takes the same steps. It gets no JIT,
 * which a host process may forbid, or share with its own PCRE2. */
static sb_status compile(sbi_finder *finder, const sbi_bytes *pattern) {
    const uint32_t options = PCRE2_NEVER_UTF | PCRE2_NEVER_UCP | PCRE2_NO_AUTO_POSSESS |
                             PCRE2_NO_DOTSTAR_ANCHOR | PCRE2_NO_START_OPTIMIZE;
    int error;
    PCRE2_SIZE offset;
    finder->regex =
        pcre2_compile((PCRE2_SPTR)pattern->data, pattern->size, options, &error, &offset, NULL);
    if (!finder->regex) {
        PCRE2_UCHAR reason[128];
        pcre2_get_error_message(error, reason, sizeof reason);
        return error == PCRE2_ERROR_HEAP_FAILED
                   ? no_memory()
                   : SBI_FAIL(SB_ERROR_UNSUPPORTED, "the regular expression is not supported: %s",
                              (const char *)reason);
    }
    uint32_t empty = 0;
    pcre2_pattern_info(finder->regex, PCRE2_INFO_MATCHEMPTY, &empty);
    return empty ? SBI_FAIL(SB_ERROR_UNSUPPORTED,
                            "a regular expression that can match empty text is not supported")
                 : SB_OK;
}

sb_status sbi_finder_compile(sbi_finder *finder, sb_text regex) {
    sbi_regex_syntax syntax = {0};
    sbi_bytes pattern = {0};
    sb_status status = sbi_regex_syntax_read(&syntax, regex);
    if (status == SB_OK) {
        status = sbi_regex_alphabet_make(&finder->alphabet, &pattern, &syntax);
    }
    if (status == SB_OK) {
        status = compile(finder, &pattern);
    }
    sbi_bytes_free(&pattern);
    sbi_regex_syntax_free(&syntax);
    return status;
}

sb_status sbi_finder_read(sbi_finder *finder, const json_t *part) {
    json_t *pattern;
    SBI_TRY(sbi_json_object(part, "pattern", SBI_JSON_REQUIRED, &pattern));
    if (sbi_json_field(pattern, "Regex")) {
        sb_text regex;
        SBI_TRY(sbi_json_text(pattern, "Regex", SBI_JSON_REQUIRED, &regex));
        return sbi_finder_compile(finder, regex);
    }
    SBI_TRY(sbi_read_literal(pattern, "String", SBI_JSON_REQUIRED, &finder->literal));
    return finder->literal.size > 0 ? SB_OK : sbi_unsupported_field(part, "pattern");
}

void sbi_finder_free(sbi_finder *finder) {
    pcre2_code_free(finder->regex);
    sbi_bytes_free(&finder->alphabet);
}

/* Runs after each repeat and each group. A step is a call, or a character passed since the last. */
static int count_steps(pcre2_callout_block *block, void *own) {
    sbi_search *search = own;
    const bool anew = block->callout_flags & PCRE2_CALLOUT_STARTMATCH;
    const size_t at = block->current_position, last = anew ? block->start_match : search->last_seen;
    search->steps_left -= 1 + (int64_t)(at > last ? at - last : last - at);
    search->last_seen = at;
    return search->steps_left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static sb_status prepare_regex(sbi_search *search) {
    search->match = search->match ? search->match : pcre2_match_data_create(1, NULL);
    search->limits = search->limits ? search->limits : pcre2_match_context_create(NULL);
    if (!search->match || !search->limits) {
        return no_memory();
    }
    SBI_TRY(sbi_regex_alphabet_spell(&search->finder->alphabet, &search->spelt, search->text));
    search->spelt_at = 0;
    search->steps_left = FREE_STEPS + STEPS_PER_CHARACTER * (int64_t)search->spelt.size;
    pcre2_set_callout(search->limits, count_steps, search);
    pcre2_set_match_limit(search->limits, UINT32_MAX);
    pcre2_set_depth_limit(search->limits, UINT32_MAX);
    pcre2_set_heap_limit(search->limits, HEAP_KIB);
    return SB_OK;
}

/* The offset in the text of a later character of its spelling. */
static size_t follow(sbi_search *search, size_t offset, size_t character) {
    for (; search->spelt_at < character; search->spelt_at++) {
        sbi_next_character(search->text, &offset);
    }
    return offset;
}

static sb_status find_regex(sbi_search *search) {
    const int found =
        pcre2_match(search->finder->regex, (PCRE2_SPTR)search->spelt.data, search->spelt.size,
                    search->spelt_at, PCRE2_NOTEMPTY, search->match, search->limits);
    if (found >= 0) {
        const PCRE2_SIZE *span = pcre2_get_ovector_pointer(search->match);
        search->start = follow(search, search->end, span[0]);
        search->end = follow(search, search->start, span[1]);
        return SB_OK;
    }
    search->start = search->end = search->text.size;
    if (found == PCRE2_ERROR_NOMATCH) {
        return SB_OK;
    }
    return found == PCRE2_ERROR_NOMEMORY
               ? no_memory()
               : SBI_FAIL(SB_ERROR_VALUE,
                          "the tokenizer's regular expression passes its limit of "
                          "%d steps a character, or of %d MiB, on this text",
                          STEPS_PER_CHARACTER, HEAP_KIB >> 10);
}

/* Whether a class or a literal matches at `start`. If not, `end` is past one character. */
static bool matches_here(sbi_search *search) {
    const sb_text text = search->text, literal = sbi_literal_text(&search->finder->literal);
    const uint32_t code = sbi_next_character(text, &search->end);
    if (literal.size == 0) {
        return sbi_character_kind(code) & search->finder->classes;
    }
    if (text.data[search->start] != literal.data[0] ||
        !sbi_text_starts_with(sbi_text_between(text, search->start, text.size), literal)) {
        return false;
    }
    search->end = search->start + literal.size;
    return true;
}

sb_status sbi_search_next(sbi_search *search) {
    if (search->finder->regex && search->end < search->text.size) {
        return find_regex(search);
    }
    do {
        search->start = search->end;
    } while (search->start < search->text.size && !matches_here(search));
    return SB_OK;
}

sb_status sbi_search_first(sbi_search *search, const sbi_finder *finder, sb_text text) {
    search->finder = finder;
    search->text = text;
    search->end = 0;
    if (finder->regex) {
        SBI_TRY(prepare_regex(search));
    }
    return sbi_search_next(search);
}

void sbi_search_free(sbi_search *search) {
    pcre2_match_data_free(search->match);
    pcre2_match_context_free(search->limits);
    sbi_bytes_free(&search->spelt);
}
