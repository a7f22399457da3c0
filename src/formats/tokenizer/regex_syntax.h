/* Reading the part of Oniguruma's syntax, which tokenizer.json uses, that PCRE2 can run alike. */
#ifndef SBI_FORMATS_TOKENIZER_REGEX_SYNTAX_H
#define SBI_FORMATS_TOKENIZER_REGEX_SYNTAX_H

#include "formats/tokenizer/unicode.h"

#define SBI_REGEX_LONGEST 4096
#define SBI_REGEX_SETS 256

/* Stands in the outline for the next set. */
#define SBI_REGEX_SET '#'

/* What one character of the text may be: a literal, a class or an escape such as \p{L}. */
typedef struct sbi_character_set {
    uint32_t categories[2]; /* a bit for each: of characters that aren't white space, and are */
    size_t first_range, end_range;
    bool negated;
} sbi_character_set;

/* Starts as {0}. Free it whether or not it was read. */
typedef struct sbi_regex_syntax {
    sbi_bytes outline; /* a PCRE2 pattern, but for its sets */
    sbi_bytes ranges;  /* pairs of uint32_t: a first code point, and one past the last */
    sbi_character_set sets[SBI_REGEX_SETS];
    int set_count;
} sbi_regex_syntax;

sb_status sbi_regex_syntax_read(sbi_regex_syntax *syntax, sb_text pattern);
void sbi_regex_syntax_free(sbi_regex_syntax *syntax);

#endif
