#include "formats/tokenizer/added.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/memory.h"

typedef struct loader {
    sbi_vocabulary *vocabulary;
    const sbi_normalizer *normalizer;
    sbi_normalizer_work work;
    int32_t next_id;
} loader;

static sb_status read_flags(const json_t *entry, unsigned *flags) {
    static const char *const names[] = {"special", "normalized", "single_word", "lstrip", "rstrip"};
    *flags = SBI_TOKEN_ADDED;
    for (size_t i = 0; i < SBI_COUNT(names); i++) {
        bool set;
        SBI_TRY(sbi_json_bool(entry, names[i], SBI_JSON_REQUIRED, &set));
        *flags |= set ? (unsigned)SBI_TOKEN_SPECIAL << i : 0;
    }
    return SB_OK;
}

/* `tokenizers` ignores the file's id and counts for itself. Where the two differ, nobody can tell
 * which the model was trained with. */
static sb_status read_token(loader *load, const json_t *entry) {
    sb_text content;
    int64_t stated;
    unsigned flags;
    SBI_TRY(sbi_json_text(entry, "content", SBI_JSON_REQUIRED, &content));
    SBI_TRY(sbi_json_integer(entry, "id", SBI_JSON_REQUIRED, 0, SBI_MAX_TOKEN_ID, &stated));
    SBI_TRY(read_flags(entry, &flags));
    if (content.size == 0) {
        return SB_OK;
    }
    int32_t id = sbi_vocabulary_find(load->vocabulary, content, ~0U);
    id = id < 0 ? load->next_id++ : id;
    if (id != stated) {
        return SBI_FAIL(SB_ERROR_FORMAT, "\"%s\" has the id %d, but its place gives it %d",
                        sbi_excerpt_of(content.data, content.size).text, (int)stated, (int)id);
    }
    sb_text normal = flags & SBI_TOKEN_NORMALIZED ? content : SBI_TEXT("");
    SBI_TRY(sbi_normalizer_apply(load->normalizer, &load->work, &normal));
    return sbi_vocabulary_put(load->vocabulary, id, content, normal, flags);
}

static int compare_forms(const void *left, const void *right) {
    const sb_text a = ((const sbi_added_token *)left)->form;
    const sb_text b = ((const sbi_added_token *)right)->form;
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static sb_status collect(sbi_added *added, const sbi_vocabulary *vocabulary, size_t most,
                         unsigned normalized) {
    added->tokens = sbi_alloc((uint64_t)most * sizeof *added->tokens);
    if (!added->tokens) {
        return SB_ERROR_MEMORY;
    }
    for (int32_t id = 0; id < vocabulary->size; id++) {
        const unsigned flags = sbi_token_flags(vocabulary, id);
        if (flags & SBI_TOKEN_ADDED && (flags & SBI_TOKEN_NORMALIZED) == normalized &&
            sbi_token_form(vocabulary, id).size > 0) {
            const sb_text form = sbi_token_form(vocabulary, id);
            added->tokens[added->count++] = (sbi_added_token){form, id, flags};
            added->starts[(uint8_t)form.data[0]] = true;
        }
    }
    qsort(added->tokens, added->count, sizeof *added->tokens, compare_forms);
    for (size_t i = 1; i < added->count; i++) {
        const sbi_added_token *token = &added->tokens[i];
        if (compare_forms(token - 1, token) == 0) {
            return SBI_FAIL(SB_ERROR_FORMAT, "tokens %d and %d are both \"%s\" once normalized",
                            (int)token[-1].id, (int)token->id,
                            sbi_excerpt_of(token->form.data, token->form.size).text);
        }
    }
    return SB_OK;
}

sb_status sbi_added_read(sbi_added added[2], sbi_vocabulary *vocabulary,
                         const sbi_normalizer *normalizer, const json_t *list) {
    loader load = {vocabulary, normalizer, .next_id = vocabulary->model_count};
    const size_t count = json_array_size(list);
    sb_status status = SB_OK;
    for (size_t i = 0; status == SB_OK && i < count; i++) {
        status = read_token(&load, json_array_get(list, i));
    }
    sbi_normalizer_work_free(&load.work);
    SBI_TRY(status);
    SBI_TRY(collect(&added[0], vocabulary, count, 0));
    return collect(&added[1], vocabulary, count, SBI_TOKEN_NORMALIZED);
}

void sbi_added_free(sbi_added *added) {
    sbi_free(added->tokens);
}

/* The first of tokens [low, high), all longer than `depth`, whose byte there is `byte` or more. */
static size_t first_from(const sbi_added *added, size_t low, size_t high, size_t depth, int byte) {
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if ((uint8_t)added->tokens[middle].form.data[depth] < byte) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static const sbi_added_token *longest_at(const sbi_added *added, sb_text text, size_t at) {
    const sbi_added_token *longest = NULL;
    size_t low = 0, high = added->starts[(uint8_t)text.data[at]] ? added->count : 0;
    for (size_t depth = 0; low < high && at + depth < text.size; depth++) {
        const int byte = (uint8_t)text.data[at + depth];
        low = first_from(added, low, high, depth, byte);
        high = first_from(added, low, high, depth, byte + 1);
        if (low < high && added->tokens[low].form.size == depth + 1) {
            longest = &added->tokens[low++];
        }
    }
    return longest;
}

/* Each moves over a character of the class, if one is there. */
static bool pass_left(sb_text text, size_t *at, unsigned classes) {
    size_t past = *at;
    const bool found =
        past > 0 && sbi_character_kind(sbi_previous_character(text, &past)) & classes;
    *at = found ? past : *at;
    return found;
}

static bool pass_right(sb_text text, size_t *at, unsigned classes) {
    size_t past = *at;
    const bool found =
        past < text.size && sbi_character_kind(sbi_next_character(text, &past)) & classes;
    *at = found ? past : *at;
    return found;
}

/* Widens a match over the white space that its token takes. False if it does not count. */
static bool settle(sbi_added_search *search, unsigned flags, size_t *start, size_t *end) {
    const sb_text text = search->text;
    if ((flags & SBI_TOKEN_SPECIAL && search->ignores_special) ||
        (flags & SBI_TOKEN_SINGLE_WORD &&
         (pass_left(text, start, SBI_CHAR_WORD) || pass_right(text, end, SBI_CHAR_WORD)))) {
        return false;
    }
    if (flags & SBI_TOKEN_STRIPS_LEFT) {
        while (*start > search->done && pass_left(text, start, SBI_CHAR_SPACE)) {
        }
        *start = *start > search->done ? *start : search->done;
    }
    if (flags & SBI_TOKEN_STRIPS_RIGHT) {
        *end = *end > search->blank_until ? *end : search->blank_until;
        while (pass_right(text, end, SBI_CHAR_SPACE)) {
        }
        search->blank_until = *end;
    }
    return *start < *end;
}

/* As in `tokenizers`, the search goes on from a match's own end, not from its white space's. */
int32_t sbi_added_next(sbi_added_search *search, sb_text *plain) {
    const sb_text text = search->text;
    const size_t done = search->done;
    while (search->added->count > 0 && search->at < text.size) {
        const sbi_added_token *token = longest_at(search->added, text, search->at);
        size_t start = search->at, end = start + (token ? token->form.size : 1);
        search->at = end;
        if (token && settle(search, token->flags, &start, &end)) {
            *plain = sbi_text_between(text, done, start > done ? start : done);
            search->done = end;
            return token->id;
        }
    }
    *plain = sbi_text_between(text, done, text.size);
    return -1;
}
