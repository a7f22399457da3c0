/* Finding where a string, a class of characters or a regular expression occurs in a text. */
#ifndef SBI_FORMATS_TOKENIZER_FINDER_H
#define SBI_FORMATS_TOKENIZER_FINDER_H

#include "formats/tokenizer/parts.h"

/* Starts as {0}. Just one of the first three is set. */
typedef struct sbi_finder {
    unsigned classes; /* one character that has any of these */
    sbi_literal literal;
    struct pcre2_real_code_8 *regex;
    sbi_bytes alphabet; /* the regex's */
} sbi_finder;

/* From a step's "pattern". Free the finder whether or not these succeed. */
sb_status sbi_finder_read(sbi_finder *finder, const json_t *part);
sb_status sbi_finder_compile(sbi_finder *finder, sb_text regex);
void sbi_finder_free(sbi_finder *finder);

/* One thread's way through a text. Starts as {0}, and may be used for one text after another. */
typedef struct sbi_search {
    size_t start, end; /* the latest match, which is never empty; the text's size after the last */
    const sbi_finder *finder;
    sb_text text;
    sbi_bytes spelt; /* the text in the regex's alphabet */
    size_t spelt_at, last_seen;
    int64_t steps_left;
    struct pcre2_real_match_data_8 *match;
    struct pcre2_real_match_context_8 *limits;
} sbi_search;

/* Both move to a match. The text is valid UTF-8. */
sb_status sbi_search_first(sbi_search *search, const sbi_finder *finder, sb_text text);
sb_status sbi_search_next(sbi_search *search);
void sbi_search_free(sbi_search *search);

#endif
