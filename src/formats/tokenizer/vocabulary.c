#include "formats/tokenizer/vocabulary.h"

#include <string.h>

#include "base/memory.h"

sb_status sbi_slots_create(sbi_slots *slots, size_t most) {
    uint64_t count = 2;
    while (count < 2 * (uint64_t)most) {
        count *= 2;
    }
    slots->indices = sbi_alloc(count * sizeof *slots->indices);
    if (!slots->indices) {
        return SB_ERROR_MEMORY;
    }
    memset(slots->indices, 0xff, (size_t)count * sizeof *slots->indices);
    slots->mask = (size_t)count - 1;
    return SB_OK;
}

sb_text sbi_token_spelling(const sbi_vocabulary *vocabulary, int32_t id) {
    const sbi_token *token = &vocabulary->tokens[id];
    return (sb_text){vocabulary->spellings.data + token->offset, token->size};
}

sb_text sbi_token_form(const sbi_vocabulary *vocabulary, int32_t id) {
    const sbi_token *token = &vocabulary->tokens[id];
    const sb_text spelling = sbi_token_spelling(vocabulary, id);
    return token->flags & SBI_TOKEN_NORMALIZED
               ? (sb_text){spelling.data + spelling.size + 1, token->normal_size}
               : spelling;
}

static bool is_spelt(const sbi_vocabulary *vocabulary, int32_t id, sb_text spelling) {
    const sb_text own = sbi_token_spelling(vocabulary, id);
    return own.size == spelling.size && sbi_text_starts_with(own, spelling);
}

/* The slot that has the spelling's id, or would have. */
static int32_t *slot_for(const sbi_vocabulary *vocabulary, sb_text spelling) {
    const sbi_slots *slots = &vocabulary->slots;
    uint64_t hash = spelling.size;
    for (size_t i = 0; i < spelling.size; i += 8) {
        uint64_t word = 0;
        for (size_t j = i; j < i + 8 && j < spelling.size; j++) {
            word = word << 8 | (uint8_t)spelling.data[j];
        }
        hash = sbi_slots_mix(slots, hash + word);
    }
    for (;; hash++) {
        int32_t *slot = &slots->indices[hash & slots->mask];
        if (*slot < 0 || is_spelt(vocabulary, *slot, spelling)) {
            return slot;
        }
    }
}

int32_t sbi_vocabulary_find(const sbi_vocabulary *vocabulary, sb_text spelling, unsigned flags) {
    const bool may_be = spelling.size <= SBI_LONGEST_TOKEN && vocabulary->has_size[spelling.size];
    const int32_t id = may_be ? *slot_for(vocabulary, spelling) : -1;
    return sbi_token_flags(vocabulary, id) & flags ? id : -1;
}

sb_status sbi_vocabulary_put(sbi_vocabulary *vocabulary, int32_t id, sb_text spelling,
                             sb_text normal, unsigned flags) {
    sbi_token *token = &vocabulary->tokens[id];
    sbi_bytes *spellings = &vocabulary->spellings;
    if (spelling.size > SBI_LONGEST_TOKEN || normal.size > SBI_LONGEST_TOKEN ||
        spellings->size > INT32_MAX) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "token %d is over the limit of %d bytes", (int)id,
                        SBI_LONGEST_TOKEN);
    }
    if (token->flags && !is_spelt(vocabulary, id, spelling)) {
        const sb_text other = sbi_token_spelling(vocabulary, id);
        return SBI_FAIL(SB_ERROR_FORMAT, "\"%s\" and \"%s\" both have the id %d",
                        sbi_excerpt_of(other.data, other.size).text,
                        sbi_excerpt_of(spelling.data, spelling.size).text, (int)id);
    }
    const uint32_t offset = (uint32_t)spellings->size;
    SBI_TRY(sbi_bytes_append(spellings, spelling.data, spelling.size));
    SBI_TRY(sbi_bytes_append(spellings, "", 1));
    SBI_TRY(sbi_bytes_append(spellings, normal.data, normal.size));
    flags |= token->flags & (SBI_TOKEN_IN_MODEL | SBI_TOKEN_SPECIAL);
    *token = (sbi_token){offset, (uint16_t)spelling.size, (uint16_t)normal.size, (uint8_t)flags};
    *slot_for(vocabulary, spelling) = id;
    vocabulary->has_size[spelling.size] = true;
    vocabulary->size = id < vocabulary->size ? vocabulary->size : id + 1;
    vocabulary->longest = spelling.size < vocabulary->longest ? vocabulary->longest : spelling.size;
    return SB_OK;
}

static sb_status refuse_entry(const sbi_json_walk *walk) {
    return SBI_FAIL(
        SB_ERROR_FORMAT,
        "\"vocab\" has %s: %s, but each entry must be a new string and an id from 0 to %d",
        SBI_WRITTEN(walk->key), SBI_WRITTEN(walk->value), SBI_MAX_TOKEN_ID);
}

static sb_status allocate(sbi_vocabulary *vocabulary, sb_text vocab, size_t more) {
    size_t ids = 0;
    sbi_json_walk walk = sbi_json_walk_over(vocab, '{');
    for (; sbi_json_walk_next(&walk); vocabulary->model_count++) {
        const int32_t id = sbi_json_index(walk.value);
        if (id < 0 || id > SBI_MAX_TOKEN_ID) {
            return refuse_entry(&walk);
        }
        ids = (size_t)id < ids ? ids : (size_t)id + 1;
    }
    if (!walk.complete) {
        return SBI_FAIL(SB_ERROR_FORMAT, "\"vocab\" is %s, but must be a valid object",
                        SBI_WRITTEN(vocab));
    }
    vocabulary->tokens = sbi_alloc((uint64_t)(ids + more) * sizeof *vocabulary->tokens);
    if (!vocabulary->tokens) {
        return SB_ERROR_MEMORY;
    }
    memset(vocabulary->tokens, 0, (ids + more) * sizeof *vocabulary->tokens);
    return sbi_slots_create(&vocabulary->slots, (size_t)vocabulary->model_count + more);
}

static sb_status read_entry(sbi_vocabulary *vocabulary, const sbi_json_walk *walk,
                            sbi_bytes *scratch) {
    sb_text spelling;
    SBI_TRY(sbi_json_unquote(&spelling, walk->key, scratch));
    if (!spelling.data || sbi_vocabulary_find(vocabulary, spelling, ~0U) >= 0) {
        return refuse_entry(walk);
    }
    return sbi_vocabulary_put(vocabulary, sbi_json_index(walk->value), spelling, SBI_TEXT(""),
                              SBI_TOKEN_IN_MODEL);
}

sb_status sbi_vocabulary_read(sbi_vocabulary *vocabulary, sb_text vocab, size_t more) {
    sbi_bytes scratch = {0};
    sb_status status = allocate(vocabulary, vocab, more);
    for (sbi_json_walk walk = sbi_json_walk_over(vocab, '{');
         status == SB_OK && sbi_json_walk_next(&walk);) {
        status = read_entry(vocabulary, &walk, &scratch);
    }
    sbi_bytes_free(&scratch);
    return status;
}

void sbi_vocabulary_free(sbi_vocabulary *vocabulary) {
    sbi_free(vocabulary->tokens);
    sbi_free(vocabulary->slots.indices);
    sbi_bytes_free(&vocabulary->spellings);
}
