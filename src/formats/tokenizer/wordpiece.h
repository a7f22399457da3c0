/* WordPiece: the longest token that starts the word, and then the same for the rest of it. */
#ifndef SBI_FORMATS_TOKENIZER_WORDPIECE_H
#define SBI_FORMATS_TOKENIZER_WORDPIECE_H

#include "formats/tokenizer/vocabulary.h"

typedef struct sbi_wordpiece {
    const sbi_vocabulary *vocabulary;
    sbi_literal prefix;   /* of a token that does not start a word */
    int64_t longest_word; /* in characters */
    int64_t unknown;      /* -1 if the vocabulary lacks it */
} sbi_wordpiece;

sb_status sbi_wordpiece_read(sbi_wordpiece *pieces, const sbi_vocabulary *vocabulary,
                             const json_t *model);

/* Appends a word's ids, as int64_t. */
sb_status sbi_wordpiece_encode(const sbi_wordpiece *pieces, sbi_bytes *ids, sb_text word);

#endif
