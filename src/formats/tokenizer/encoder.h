/* One thread's way from a text to its ids, before any are put around them or cut. */
#ifndef SBI_FORMATS_TOKENIZER_ENCODER_H
#define SBI_FORMATS_TOKENIZER_ENCODER_H

#include "formats/tokenizer/tokenizer.h"

/* Starts with its first two fields set, and the rest zero. */
typedef struct sbi_text_encoder {
    const sb_tokenizer *tokenizer;
    bool ignores_special;
    sbi_bytes ids; /* int64_t */
    sbi_normalizer_work normalizing;
    sbi_splitter_work splitting;
    sbi_bytes merging[2];
} sbi_text_encoder;

/* Checks the text, which messages call `name`, and appends to `ids`. */
sb_status sbi_text_encoder_add(sbi_text_encoder *encoder, sb_text text, const char *name);
void sbi_text_encoder_free(sbi_text_encoder *encoder);

#endif
