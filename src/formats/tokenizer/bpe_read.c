#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "formats/tokenizer/bpe.h"

static int32_t id_of(const sbi_bpe *bpe, sb_text spelling) {
    return sbi_vocabulary_find(bpe->vocabulary, spelling, SBI_TOKEN_IN_MODEL);
}

/* A merge is "left right", or ["left", "right"]. A part's data is NULL if it is neither. */
static sb_status split_merge(sb_text parts[2], sb_text entry, sbi_bytes scratch[2]) {
    parts[0] = parts[1] = (sb_text){0};
    if (entry.data[0] == '[') {
        sbi_json_walk walk = sbi_json_walk_over(entry, '[');
        for (int i = 0; i < 2 && sbi_json_walk_next(&walk); i++) {
            SBI_TRY(sbi_json_unquote(&parts[i], walk.value, &scratch[i]));
        }
        parts[1].data = !sbi_json_walk_next(&walk) && walk.complete ? parts[1].data : NULL;
        return SB_OK;
    }
    sb_text both;
    SBI_TRY(sbi_json_unquote(&both, entry, scratch));
    const char *space = both.data ? memchr(both.data, ' ', both.size) : NULL;
    const size_t cut = space ? (size_t)(space - both.data) : 0;
    if (space && !memchr(space + 1, ' ', both.size - cut - 1)) {
        parts[0] = sbi_text_between(both, 0, cut);
        parts[1] = sbi_text_between(both, cut + 1, both.size);
    }
    return SB_OK;
}

static sb_status read_merge(sbi_bpe *bpe, sb_text entry, int32_t rank, sbi_bytes scratch[2]) {
    /* The heading of a merges.txt is sometimes copied in with it. */
    if (sbi_text_starts_with(entry, SBI_TEXT("\"#version"))) {
        return SB_OK;
    }
    sb_text parts[2];
    SBI_TRY(split_merge(parts, entry, scratch));
    const sb_text left = parts[0], right = parts[1];
    if (!left.data || !right.data) {
        return SBI_FAIL(SB_ERROR_FORMAT, "merge %d is %s, but must be two tokens", (int)rank + 1,
                        SBI_WRITTEN(entry));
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
                        (int)rank + 1, SBI_WRITTEN(entry));
    }
    *sbi_bpe_slot(bpe, merge->left, merge->right) = rank; /* a repeat takes the later rank */
    return SB_OK;
}

static sb_status read_merges(sbi_bpe *bpe, sb_text list) {
    size_t count = 0;
    sbi_json_walk walk = sbi_json_walk_over(list, '[');
    while (sbi_json_walk_next(&walk)) {
        count++;
    }
    if (!walk.complete) {
        return SBI_FAIL(SB_ERROR_FORMAT, "\"merges\" is %s, but must be a valid list",
                        SBI_WRITTEN(list));
    }
    bpe->merges = sbi_alloc((uint64_t)count * sizeof *bpe->merges);
    sb_status status = bpe->merges ? sbi_slots_create(&bpe->ranks, count) : SB_ERROR_MEMORY;
    sbi_bytes scratch[2] = {{0}};
    walk = sbi_json_walk_over(list, '[');
    for (int32_t rank = 0; status == SB_OK && sbi_json_walk_next(&walk); rank++) {
        status = read_merge(bpe, walk.value, rank, scratch);
    }
    sbi_bytes_free(&scratch[0]);
    sbi_bytes_free(&scratch[1]);
    return status;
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

sb_status sbi_bpe_read(sbi_bpe *bpe, const sbi_vocabulary *vocabulary, const json_t *model,
                       sb_text merges) {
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
    return read_merges(bpe, merges);
}

void sbi_bpe_free(sbi_bpe *bpe) {
    sbi_free(bpe->merges);
    sbi_free(bpe->ranks.indices);
}
