/* The inside of a tokenizer. */
#ifndef SBI_FORMATS_TOKENIZER_TOKENIZER_H
#define SBI_FORMATS_TOKENIZER_TOKENIZER_H

#include <stdatomic.h>

#include "formats/tokenizer/added.h"
#include "formats/tokenizer/bpe.h"
#include "formats/tokenizer/layout.h"
#include "formats/tokenizer/spelling.h"
#include "formats/tokenizer/splitter.h"
#include "formats/tokenizer/wordpiece.h"
#include "samebits/tokenizer.h"

struct sb_tokenizer {
    atomic_long references;
    char digest[SB_DIGEST_SIZE];
    sbi_vocabulary vocabulary;
    sbi_added added[2];
    sbi_normalizer normalizer;
    sbi_splitter splitter;
    bool is_bpe; /* which of the next two is the model */
    sbi_bpe bpe;
    sbi_wordpiece wordpiece;
    sbi_layout layout;
    sbi_spelling spelling;
};

#endif
