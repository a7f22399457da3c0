/* The keys that one query sees, in order, and in the blocks that its dot products count. */
#ifndef SBI_CPU_ATTENTION_KEYS_H
#define SBI_CPU_ATTENTION_KEYS_H

#include "cpu/attention_sight.h"

typedef struct sbi_key_cursor {
    const sbi_attention_plan *plan;
    int64_t head, query;
    int64_t key, end; /* that of bit 0, and just past the last within reach */
    uint64_t word;    /* the keys not yet taken */
} sbi_key_cursor;

typedef struct sbi_key_block {
    int64_t count;
    bool is_range; /* if so, only keys[0] is set */
    int64_t keys[SBI_DOT_BLOCK];
} sbi_key_block;

/* A cursor at the start of that block. */
sbi_key_cursor sbi_keys_from(const sbi_attention_plan *plan, int64_t head, int64_t query,
                             int64_t block);

/* The next block, which is empty past the last. */
void sbi_keys_take(sbi_key_cursor *c, sbi_key_block *b);

static inline int64_t sbi_key_at(const sbi_key_block *b, int64_t i) {
    return b->is_range ? b->keys[0] + i : b->keys[i];
}

#endif
