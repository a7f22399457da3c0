/* tokenizer.json's "post_processor", "truncation" and "padding": how one or two texts' ids and the
 * special tokens around them make a row. */
#ifndef SBI_FORMATS_TOKENIZER_LAYOUT_H
#define SBI_FORMATS_TOKENIZER_LAYOUT_H

#include "formats/tokenizer/vocabulary.h"

#define SBI_LAYOUT_ITEMS 32

/* In place of an id. */
enum {
    SBI_FIRST_TEXT = -1,
    SBI_SECOND_TEXT = -2
};

typedef struct sbi_row_plan {
    struct {
        int64_t id, type;
    } items[SBI_LAYOUT_ITEMS];
    int count;
} sbi_row_plan;

typedef enum sbi_shortening {
    SBI_SHORTEN_LONGEST,
    SBI_SHORTEN_FIRST,
    SBI_SHORTEN_SECOND
} sbi_shortening;

typedef struct sbi_layout {
    sbi_row_plan plans[2]; /* for one text, and for two */
    bool planned;
    int64_t cut_length; /* this and pad_length are 0 where the file has none */
    sbi_shortening shortening;
    bool cuts_start;
    int64_t pad_length, pad_multiple, pad_id, pad_type;
} sbi_layout;

sb_status sbi_layout_read(sbi_layout *layout, const sbi_vocabulary *vocabulary, const json_t *root);

#endif
