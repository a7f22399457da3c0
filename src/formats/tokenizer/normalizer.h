/* tokenizer.json's "normalizer": steps that rewrite a text before it is split. */
#ifndef SBI_FORMATS_TOKENIZER_NORMALIZER_H
#define SBI_FORMATS_TOKENIZER_NORMALIZER_H

#include "formats/tokenizer/finder.h"

typedef struct sbi_rewrite {
    int kind, form;
    sbi_finder pattern;
    sbi_literal content;
} sbi_rewrite;

/* Starts as {0}. Free it whether or not it was read. */
typedef struct sbi_normalizer {
    sbi_rewrite steps[SBI_SECTION_STEPS];
    int count;
} sbi_normalizer;

sb_status sbi_normalizer_read(sbi_normalizer *normalizer, const json_t *section);
void sbi_normalizer_free(sbi_normalizer *normalizer);

/* Whether what comes first in a result always stems from the text's first character. */
bool sbi_normalizer_keeps_start(const sbi_normalizer *normalizer);

/* One thread's buffers. Starts as {0}. */
typedef struct sbi_normalizer_work {
    sbi_bytes texts[2];
    sbi_search search;
} sbi_normalizer_work;

/* The new `*text` lasts until `work` is used again. */
sb_status sbi_normalizer_apply(const sbi_normalizer *normalizer, sbi_normalizer_work *work,
                               sb_text *text);
void sbi_normalizer_work_free(sbi_normalizer_work *work);

#endif
