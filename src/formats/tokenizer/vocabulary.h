/* Tokens by id, and ids by spelling: the model's, and those added to it. */
#ifndef SBI_FORMATS_TOKENIZER_VOCABULARY_H
#define SBI_FORMATS_TOKENIZER_VOCABULARY_H

#include "formats/tokenizer/parts.h"

#define SBI_MAX_TOKEN_ID ((1 << 22) - 1)
#define SBI_LONGEST_TOKEN 4096

/* An id with neither of the first two is unused. */
typedef enum sbi_token_flag {
    SBI_TOKEN_IN_MODEL = 1,
    SBI_TOKEN_ADDED = 2,
    SBI_TOKEN_SPECIAL = 4,
    SBI_TOKEN_NORMALIZED = 8, /* it is sought, and decoded, in its normal form */
    SBI_TOKEN_SINGLE_WORD = 16,
    SBI_TOKEN_STRIPS_LEFT = 32,
    SBI_TOKEN_STRIPS_RIGHT = 64
} sbi_token_flag;

typedef struct sbi_token {
    uint32_t offset;
    uint16_t size, normal_size; /* any normal form follows the spelling */
    uint8_t flags;
} sbi_token;

/* A hash table of indices, with -1 for none, that is at most half full. Its hashes start from its
 * address, so that no file can be made to fill one place. */
typedef struct sbi_slots {
    int32_t *indices;
    size_t mask;
} sbi_slots;

sb_status sbi_slots_create(sbi_slots *slots, size_t most);

static inline uint64_t sbi_slots_mix(const sbi_slots *slots, uint64_t value) {
    value = (value ^ (uintptr_t)slots->indices) * 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15U;
    return value ^ value >> 32;
}

/* Starts as {0}. Free it whether or not it was read. */
typedef struct sbi_vocabulary {
    sbi_token *tokens;
    int32_t size;        /* the largest id plus one */
    int32_t model_count; /* of tokens in the model */
    size_t longest;
    bool has_size[SBI_LONGEST_TOKEN + 1]; /* whether any token has so many bytes */
    sbi_bytes spellings;
    sbi_slots slots;
} sbi_vocabulary;

/* Reads the model's "vocab", as it is written, and leaves room to add `more` tokens. */
sb_status sbi_vocabulary_read(sbi_vocabulary *vocabulary, sb_text vocab, size_t more);
void sbi_vocabulary_free(sbi_vocabulary *vocabulary);

/* Gives an id its spelling, or more flags. `normal` is for SBI_TOKEN_NORMALIZED. */
sb_status sbi_vocabulary_put(sbi_vocabulary *vocabulary, int32_t id, sb_text spelling,
                             sb_text normal, unsigned flags);

/* The id of a token that has any of `flags`; -1 if there is none. */
int32_t sbi_vocabulary_find(const sbi_vocabulary *vocabulary, sb_text spelling, unsigned flags);

/* 0 for any number that is no token's id. */
static inline unsigned sbi_token_flags(const sbi_vocabulary *vocabulary, int64_t id) {
    return id >= 0 && id < vocabulary->size ? vocabulary->tokens[id].flags : 0;
}

/* These take a token's id. The second gives its normal form if it has one. */
sb_text sbi_token_spelling(const sbi_vocabulary *vocabulary, int32_t id);
sb_text sbi_token_form(const sbi_vocabulary *vocabulary, int32_t id);

#endif
