/* tokenizer.json's "pre_tokenizer": steps that cut a text into the words that the model sees. */
#ifndef SBI_FORMATS_TOKENIZER_SPLITTER_H
#define SBI_FORMATS_TOKENIZER_SPLITTER_H

#include "formats/tokenizer/finder.h"

typedef struct sbi_split {
    int kind, behavior;
    bool invert;
    sbi_finder pattern;
    sbi_literal mark; /* what stands for a space */
    sbi_marking marking;
} sbi_split;

/* Starts as {0}. Free it whether or not it was read. */
typedef struct sbi_splitter {
    sbi_split steps[SBI_SECTION_STEPS];
    int count;
    bool marks_first; /* it must be told which text is at the very start */
} sbi_splitter;

sb_status sbi_splitter_read(sbi_splitter *splitter, const json_t *section);
void sbi_splitter_free(sbi_splitter *splitter);

/* One thread's buffers, which start as {0}, and where its words go. No word is empty. */
typedef struct sbi_splitter_work {
    sb_status (*take)(void *taker, sb_text word);
    void *taker;
    sbi_bytes texts[SBI_SECTION_STEPS];
    sbi_search searches[SBI_SECTION_STEPS];
} sbi_splitter_work;

sb_status sbi_splitter_apply(const sbi_splitter *splitter, sbi_splitter_work *work, sb_text text,
                             bool first);
void sbi_splitter_work_free(sbi_splitter_work *work);

#endif
