/* tokenizer.json's "added_tokens", which are cut out of a text before the model sees it. */
#ifndef SBI_FORMATS_TOKENIZER_ADDED_H
#define SBI_FORMATS_TOKENIZER_ADDED_H

#include "formats/tokenizer/normalizer.h"
#include "formats/tokenizer/vocabulary.h"

typedef struct sbi_added_token {
    sb_text form; /* within the vocabulary, and not empty */
    int32_t id;
    unsigned flags;
} sbi_added_token;

/* Starts as {0}. Free it whether or not it was read. */
typedef struct sbi_added {
    sbi_added_token *tokens; /* in the order of their forms' bytes */
    size_t count;
    bool starts[256]; /* whether any starts with the byte */
} sbi_added;

/* Adds the tokens to the vocabulary, which must not change afterwards. Those in added[0] are sought
 * in the text as it is given, and those in added[1] once it is normalized. */
sb_status sbi_added_read(sbi_added added[2], sbi_vocabulary *vocabulary,
                         const sbi_normalizer *normalizer, const json_t *list);
void sbi_added_free(sbi_added *added);

/* Starts with its first three fields set, and the rest zero. */
typedef struct sbi_added_search {
    const sbi_added *added;
    sb_text text;
    bool ignores_special;
    size_t at, done, blank_until;
} sbi_added_search;

/* Gives the plain text up to the next token, and that token's id; -1 with the last plain text. */
int32_t sbi_added_next(sbi_added_search *search, sb_text *plain);

#endif
