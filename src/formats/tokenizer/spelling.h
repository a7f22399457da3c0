/* tokenizer.json's "decoder": how tokens are spelt out as text. Its steps must come in the order of
 * the fields here, which lets a stream decode each token as it comes. */
#ifndef SBI_FORMATS_TOKENIZER_SPELLING_H
#define SBI_FORMATS_TOKENIZER_SPELLING_H

#include "formats/tokenizer/parts.h"

/* A step that rewrites each token by itself. */
typedef struct sbi_respelling {
    int kind;
    sbi_literal from, to;
    bool option; /* Metaspace: the first token loses its marks; WordPiece: the clean-up */
} sbi_respelling;

typedef enum sbi_byte_coding {
    SBI_BYTES_NONE,
    SBI_BYTES_LEVEL,   /* each character is a byte */
    SBI_BYTES_FALLBACK /* a token such as <0x0A> is a byte */
} sbi_byte_coding;

/* Starts as {0}. */
typedef struct sbi_spelling {
    sbi_respelling steps[SBI_SECTION_STEPS];
    int count;
    sbi_byte_coding coding;
    bool fused;
    sbi_literal
        stripped; /* a character that the text loses at its start, up to strip_count times */
    int64_t strip_count;
} sbi_spelling;

sb_status sbi_spelling_read(sbi_spelling *spelling, const json_t *section);

/* Turns `*token` into the bytes that it stands for, which last until `scratch` is used again.
 * `*fell_back` says whether it was a byte's token. */
sb_status sbi_spelling_apply(const sbi_spelling *spelling, sbi_bytes scratch[2], sb_text *token,
                             bool first, bool *fell_back);

#endif
