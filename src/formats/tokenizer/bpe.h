/* Byte-pair encoding: a word's characters are merged in pairs, the earliest listed pair first. */
#ifndef SBI_FORMATS_TOKENIZER_BPE_H
#define SBI_FORMATS_TOKENIZER_BPE_H

#include "formats/tokenizer/vocabulary.h"

/* Characters below this, as all byte-level ones are, have their ids at hand. */
#define SBI_BPE_COMMON 0x144

typedef struct sbi_bpe_merge {
    int32_t left, right, result;
} sbi_bpe_merge;

/* Starts as {0}. Free it whether or not it was read. An id of -1 is a token that isn't there. */
typedef struct sbi_bpe {
    const sbi_vocabulary *vocabulary;
    sbi_bpe_merge *merges; /* by rank */
    sbi_slots ranks;
    int32_t characters[SBI_BPE_COMMON];
    int32_t bytes[256]; /* the fallback's */
    int32_t unknown;
    bool names_unknown, fuses_unknown, prefers_whole_words;
} sbi_bpe;

/* `merges` is the model's list, as it is written. */
sb_status sbi_bpe_read(sbi_bpe *bpe, const sbi_vocabulary *vocabulary, const json_t *model,
                       sb_text merges);
void sbi_bpe_free(sbi_bpe *bpe);

/* Appends a word's ids, as int64_t. `scratch` is kept from word to word. */
sb_status sbi_bpe_encode(const sbi_bpe *bpe, sbi_bytes *ids, sb_text text, sbi_bytes scratch[2]);

/* The slot that has the pair's rank, or would have. */
static inline int32_t *sbi_bpe_slot(const sbi_bpe *bpe, int32_t left, int32_t right) {
    for (uint64_t hash = sbi_slots_mix(&bpe->ranks, (uint64_t)left << 32 | (uint32_t)right);;
         hash++) {
        int32_t *slot = &bpe->ranks.indices[hash & bpe->ranks.mask];
        if (*slot < 0 || (bpe->merges[*slot].left == left && bpe->merges[*slot].right == right)) {
            return slot;
        }
    }
}

#endif
