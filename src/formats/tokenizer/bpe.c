#include "formats/tokenizer/bpe.h"

enum {
    LONGEST_WORD = 1 << 26
};

/* A merge leaves its result in the left symbol, and -1 in the right one. */
typedef struct symbol {
    int32_t id, previous, next;
} symbol;

typedef struct chain {
    const sbi_bpe *bpe;
    symbol *symbols;
    int32_t count;
    /* A heap of pairs that could merge: the rank times 2^32, plus the left symbol's index. Those
     * that an earlier merge has spoilt are dropped when they come up. */
    uint64_t *pairs;
    size_t pair_count;
} chain;

static void add_symbol(chain *word, int32_t id) {
    word->symbols[word->count] = (symbol){id, word->count - 1, word->count + 1};
    word->count++;
}

static bool add_bytes(chain *word, sb_text character) {
    for (size_t i = 0; i < character.size; i++) {
        if (word->bpe->bytes[(uint8_t)character.data[i]] < 0) {
            return false;
        }
    }
    for (size_t i = 0; i < character.size; i++) {
        add_symbol(word, word->bpe->bytes[(uint8_t)character.data[i]]);
    }
    return true;
}

/* As in `tokenizers`, an unknown token waits for the next character that is not given as bytes,
 * and without one such characters are left out. */
static sb_status add_characters(chain *word, sb_text text) {
    const sbi_bpe *bpe = word->bpe;
    bool waiting = false;
    for (size_t start = 0, end = 0; start < text.size; start = end) {
        const uint32_t code = sbi_next_character(text, &end);
        const sb_text character = sbi_text_between(text, start, end);
        const int32_t id = code < SBI_BPE_COMMON ? bpe->characters[code]
                                                 : sbi_vocabulary_find(bpe->vocabulary, character,
                                                                       SBI_TOKEN_IN_MODEL);
        if (id < 0 && (add_bytes(word, character) || !bpe->names_unknown)) {
            continue;
        }
        if (id < 0 && bpe->unknown < 0) {
            return SBI_FAIL(SB_ERROR_VALUE, "the tokenizer lacks U+%04X, and its \"unk_token\" too",
                            (unsigned)code);
        }
        if (waiting && (id >= 0 || !bpe->fuses_unknown)) {
            add_symbol(word, bpe->unknown);
        }
        if (id >= 0) {
            add_symbol(word, id);
        }
        waiting = id < 0;
    }
    if (waiting) {
        add_symbol(word, bpe->unknown);
    }
    return SB_OK;
}

static void offer_pair(chain *word, int32_t left) {
    if (left < 0 || word->symbols[left].next == word->count) {
        return;
    }
    const symbol *own = &word->symbols[left];
    const int32_t rank = *sbi_bpe_slot(word->bpe, own->id, word->symbols[own->next].id);
    if (rank < 0) {
        return;
    }
    const uint64_t pair = (uint64_t)rank << 32 | (uint32_t)left;
    size_t at = word->pair_count++;
    for (; at > 0 && word->pairs[(at - 1) / 2] > pair; at = (at - 1) / 2) {
        word->pairs[at] = word->pairs[(at - 1) / 2];
    }
    word->pairs[at] = pair;
}

static uint64_t take_pair(chain *word) {
    uint64_t *pairs = word->pairs;
    const size_t count = --word->pair_count;
    const uint64_t least = pairs[0], last = pairs[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && pairs[child + 1] < pairs[child];
        if (last < pairs[child]) {
            break;
        }
        pairs[at] = pairs[child];
    }
    pairs[at] = last;
    return least;
}

static void merge_all(chain *word) {
    symbol *symbols = word->symbols;
    for (int32_t i = 0; i < word->count; i++) {
        offer_pair(word, i);
    }
    while (word->pair_count > 0) {
        const uint64_t pair = take_pair(word);
        const sbi_bpe_merge *merge = &word->bpe->merges[pair >> 32];
        const int32_t index = (int32_t)(pair & UINT32_MAX);
        symbol *left = &symbols[index], *right = &symbols[left->next];
        if (left->id != merge->left || left->next == word->count || right->id != merge->right) {
            continue;
        }
        *left = (symbol){merge->result, left->previous, right->next};
        right->id = -1;
        if (left->next < word->count) {
            symbols[left->next].previous = index;
        }
        offer_pair(word, left->previous);
        offer_pair(word, index);
    }
}

sb_status sbi_bpe_encode(const sbi_bpe *bpe, sbi_bytes *ids, sb_text text, sbi_bytes scratch[2]) {
    const int64_t whole = bpe->prefers_whole_words
                              ? sbi_vocabulary_find(bpe->vocabulary, text, SBI_TOKEN_IN_MODEL)
                              : -1;
    if (whole >= 0) {
        return sbi_bytes_append(ids, &whole, sizeof whole);
    }
    if (text.size > LONGEST_WORD) {
        return SBI_FAIL(SB_ERROR_VALUE, "a word of %zu bytes is over the limit of %d", text.size,
                        LONGEST_WORD);
    }
    /* A merge takes one pair from the heap and adds two at most. */
    SBI_TRY(sbi_bytes_reserve(&scratch[0], text.size * sizeof(symbol)));
    SBI_TRY(sbi_bytes_reserve(&scratch[1], 2 * text.size * sizeof(uint64_t)));
    chain word = {bpe, (symbol *)(void *)scratch[0].data, 0, (uint64_t *)(void *)scratch[1].data};
    SBI_TRY(add_characters(&word, text));
    merge_all(&word);
    for (int32_t i = 0; i < word.count; i = word.symbols[i].next) {
        SBI_TRY(sbi_bytes_append(ids, &(int64_t){word.symbols[i].id}, sizeof(int64_t)));
    }
    return SB_OK;
}
