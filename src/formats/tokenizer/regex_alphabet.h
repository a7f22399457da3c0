/* One byte for each character. ASCII stands for itself; other characters share a byte if no set of
 * a pattern tells them apart. PCRE2 sees only these, so its own Unicode tables play no part. */
#ifndef SBI_FORMATS_TOKENIZER_REGEX_ALPHABET_H
#define SBI_FORMATS_TOKENIZER_REGEX_ALPHABET_H

#include "formats/tokenizer/regex_syntax.h"

/* Fills `alphabet`, and appends the whole PCRE2 pattern over it. The caller frees both, always. */
sb_status sbi_regex_alphabet_make(sbi_bytes *alphabet, sbi_bytes *pattern,
                                  const sbi_regex_syntax *syntax);

/* Replaces what `out` holds with a byte for each character of the text. */
sb_status sbi_regex_alphabet_spell(const sbi_bytes *alphabet, sbi_bytes *out, sb_text text);

#endif
