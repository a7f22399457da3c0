#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "formats/tokenizer/bpe.h"

static int32_t id_of(const sbi_bpe *bpe, sb_text spelling) {
    return sbi_vocabulary_find(bpe->vocabulary, spelling, SBI_TOKEN_IN_MODEL);
}

static sb_text string_of(const json_t *value) {
    return (sb_text){json_string_value(value), json_string_length(value)};
}

/* A merge is "left right", or ["left", "right"]. */
static bool split_merge(const json_t *entry, sb_text *left, sb_text *right) {
    if (json_array_size(entry) == 2) {
        *left = string_of(json_array_get(entry, 0));
        *right = string_of(json_array_get(entry, 1));
        return left->data && right->data;
    }
    const sb_text both = string_of(entry);
    const char *space = both.data ? memchr(both.data, ' ', both.size) : NULL;
    if (!space) {
        return false;
    }
    *left = sbi_text_between(both, 0, (size_t)(space - both.data));
    *right = sbi_text_between(both, left->size + 1, both.size);
    return !memchr(right->data, ' ', right->size);
}

static sb_status read_merge(sbi_bpe *bpe, const json_t *entry, int32_t rank) {
    sb_text left, right;
    if (!split_merge(entry, &left, &right)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "merge %d is %s, but must be two tokens", (int)rank + 1,
                        sbi_json_show(entry).text);
    }
    sbi_bpe_merge *merge = &bpe->merges[rank];
    *merge = (sbi_bpe_merge){id_of(bpe, left), id_of(bpe, right), -1};
    if (merge->left >= 0 && merge->right >= 0) {
        char joined[2 * SBI_LONGEST_TOKEN];
        memcpy(joined, left.data, left.size);
        memcpy(joined + left.size, right.data, right.size);
        merge->result = id_of(bpe, (sb_text){joined, left.size + right.size});
    }
    if (merge->result < 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "merge %d is %s, but \"vocab\" lacks a part or the result",
                        (int)rank + 1, sbi_json_show(entry).text);
    }
    *sbi_bpe_slot(bpe, merge->left, merge->right) = rank; /* a repeat takes the later rank */
    return SB_OK;
}

static sb_status read_merges(sbi_bpe *bpe, const json_t *model) {
    json_t *list;
    SBI_TRY(sbi_json_array(model, "merges", SBI_JSON_REQUIRED, &list));
    const size_t count = json_array_size(list);
    bpe->merges = sbi_alloc((uint64_t)count * sizeof *bpe->merges);
    if (!bpe->merges) {
        return SB_ERROR_MEMORY;
    }
    SBI_TRY(sbi_slots_create(&bpe->ranks, count));
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(list, i);
        /* The heading of a merges.txt is sometimes copied in with it. */
        if (!sbi_text_starts_with(string_of(entry), SBI_TEXT("#version"))) {
            SBI_TRY(read_merge(bpe, entry, (int32_t)i));
        }
    }
    return SB_OK;
}

static sb_status refuse_variants(const json_t *model) {
    static const char *const affixes[] = {"continuing_subword_prefix", "end_of_word_suffix"};
    for (int i = 0; i < 2; i++) {
        const json_t *affix = sbi_json_field(model, affixes[i]);
        if (affix && !sbi_json_is(affix, "")) {
            return sbi_unsupported_field(model, affixes[i]);
        }
    }
    double dropout = 0;
    SBI_TRY(sbi_json_number(model, "dropout", SBI_JSON_OPTIONAL, &dropout));
    return dropout == 0 ? SB_OK : sbi_unsupported_field(model, "dropout");
}

static void find_single_tokens(sbi_bpe *bpe, bool falls_back) {
    for (unsigned code = 0; code < SBI_BPE_COMMON; code++) {
        const bool wide = code >= 0x80;
        const char bytes[] = {(char)(wide ? 0xc0 | code >> 6 : code), (char)(0x80 | (code & 0x3f))};
        bpe->characters[code] = id_of(bpe, (sb_text){bytes, 1U + wide});
    }
    for (unsigned byte = 0; byte < 256; byte++) {
        char name[8];
        snprintf(name, sizeof name, "<0x%02X>", byte);
        bpe->bytes[byte] = falls_back ? id_of(bpe, (sb_text){name, 6}) : -1;
    }
}

sb_status sbi_bpe_read(sbi_bpe *bpe, const sbi_vocabulary *vocabulary, const json_t *model) {
    bool falls_back = false;
    sb_text unknown = {0};
    SBI_TRY(refuse_variants(model));
    SBI_TRY(sbi_json_text(model, "unk_token", SBI_JSON_OPTIONAL, &unknown));
    SBI_TRY(sbi_json_bool(model, "fuse_unk", SBI_JSON_OPTIONAL, &bpe->fuses_unknown));
    SBI_TRY(sbi_json_bool(model, "byte_fallback", SBI_JSON_OPTIONAL, &falls_back));
    SBI_TRY(sbi_json_bool(model, "ignore_merges", SBI_JSON_OPTIONAL, &bpe->prefers_whole_words));
    bpe->vocabulary = vocabulary;
    bpe->names_unknown = unknown.data != NULL;
    bpe->unknown = unknown.data ? id_of(bpe, unknown) : -1;
    find_single_tokens(bpe, falls_back);
    return read_merges(bpe, model);
}

void sbi_bpe_free(sbi_bpe *bpe) {
    sbi_free(bpe->merges);
    sbi_free(bpe->ranks.indices);
}
