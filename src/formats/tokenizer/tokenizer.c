#include "formats/tokenizer/tokenizer.h"

#include <string.h>

#include "base/memory.h"
#include "formats/paths.h"
#include "formats/tokenizer/digest.h"

enum {
    LARGEST_FILE = 64 << 20
};

/* The model's two long fields, as they are written. */
typedef struct bulk {
    sb_text vocab, merges;
} bulk;

static sb_status read_model(sb_tokenizer *tokenizer, const json_t *model, const bulk *lists,
                            size_t added) {
    static const char *const types[] = {"WordPiece", "BPE", NULL};
    /* The oldest files give no type. */
    int type = sbi_json_field(model, "merges") != NULL;
    const bool evident = type || sbi_json_field(model, "max_input_chars_per_word");
    SBI_TRY(sbi_read_choice(model, "type", evident ? SBI_JSON_OPTIONAL : SBI_JSON_REQUIRED, types,
                            &type));
    SBI_TRY(sbi_vocabulary_read(&tokenizer->vocabulary, lists->vocab, added));
    tokenizer->is_bpe = type;
    return type ? sbi_bpe_read(&tokenizer->bpe, &tokenizer->vocabulary, model, lists->merges)
                : sbi_wordpiece_read(&tokenizer->wordpiece, &tokenizer->vocabulary, model);
}

static sb_status read_steps(sb_tokenizer *tokenizer, const json_t *root) {
    const char *name = "normalizer";
    SBI_TRY(sbi_json_within(sbi_normalizer_read(&tokenizer->normalizer, sbi_json_field(root, name)),
                            name));
    name = "pre_tokenizer";
    SBI_TRY(
        sbi_json_within(sbi_splitter_read(&tokenizer->splitter, sbi_json_field(root, name)), name));
    if (tokenizer->splitter.marks_first && !sbi_normalizer_keeps_start(&tokenizer->normalizer)) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "pre_tokenizer: Metaspace: the \"prepend_scheme\" "
                                              "\"first\" is not supported after this normalizer");
    }
    name = "decoder";
    return sbi_json_within(sbi_spelling_read(&tokenizer->spelling, sbi_json_field(root, name)),
                           name);
}

static sb_status read_root(sb_tokenizer *tokenizer, const json_t *root, const bulk *lists) {
    static const char *const versions[] = {"1.0", NULL};
    json_t *model = sbi_json_field(root, "model"), *added = NULL;
    if (!json_is_object(model)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the JSON is not a tokenizer: it has no \"model\" object");
    }
    SBI_TRY(sbi_read_choice(root, "version", SBI_JSON_OPTIONAL, versions, &(int){0}));
    SBI_TRY(sbi_json_array(root, "added_tokens", SBI_JSON_OPTIONAL, &added));
    SBI_TRY(sbi_json_within(read_model(tokenizer, model, lists, json_array_size(added)), "model"));
    SBI_TRY(read_steps(tokenizer, root));
    SBI_TRY(sbi_json_within(
        sbi_added_read(tokenizer->added, &tokenizer->vocabulary, &tokenizer->normalizer, added),
        "added_tokens"));
    return sbi_layout_read(&tokenizer->layout, &tokenizer->vocabulary, root);
}

static sb_status read_text(sb_tokenizer *tokenizer, sb_text text) {
    const sb_text model = sbi_json_member(text, "model");
    const bulk lists = {sbi_json_member(model, "vocab"), sbi_json_member(model, "merges")};
    json_t *root;
    SBI_TRY(sbi_json_parse_around(&root, text, lists.vocab, lists.merges));
    const sb_status status = read_root(tokenizer, root, &lists);
    json_decref(root);
    return status;
}

static sb_status read_file(sb_tokenizer *tokenizer, const char *path) {
    char inside[SBI_PATH_SIZE];
    if (sbi_path_is_folder(path)) {
        SBI_TRY(sbi_path_join(inside, path, "tokenizer.json"));
        path = inside;
    }
    sbi_bytes text = {0};
    sb_status status = sbi_text_load(&text, path, LARGEST_FILE, tokenizer->digest);
    if (status == SB_OK) {
        status = read_text(tokenizer, sbi_text_of(&text));
    }
    sbi_bytes_free(&text);
    return sbi_name_file(status, path);
}

sb_status sb_tokenizer_load(sb_tokenizer **out, const char *path) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(path);
    sb_tokenizer *tokenizer = sbi_alloc(sizeof *tokenizer);
    if (!tokenizer) {
        return SB_ERROR_MEMORY;
    }
    memset(tokenizer, 0, sizeof *tokenizer);
    atomic_init(&tokenizer->references, 1);
    const sb_status status = read_file(tokenizer, path);
    if (status != SB_OK) {
        sb_tokenizer_release(tokenizer);
        return status;
    }
    *out = tokenizer;
    return SB_OK;
}

sb_tokenizer *sb_tokenizer_retain(sb_tokenizer *tokenizer) {
    if (tokenizer) {
        atomic_fetch_add(&tokenizer->references, 1);
    }
    return tokenizer;
}

void sb_tokenizer_release(sb_tokenizer *tokenizer) {
    if (tokenizer && atomic_fetch_sub(&tokenizer->references, 1) == 1) {
        sbi_vocabulary_free(&tokenizer->vocabulary);
        sbi_added_free(&tokenizer->added[0]);
        sbi_added_free(&tokenizer->added[1]);
        sbi_normalizer_free(&tokenizer->normalizer);
        sbi_splitter_free(&tokenizer->splitter);
        sbi_bpe_free(&tokenizer->bpe);
        sbi_free(tokenizer);
    }
}

const char *sbi_tokenizer_digest(const sb_tokenizer *tokenizer) {
    return tokenizer->digest;
}

int64_t sb_tokenizer_vocab_size(const sb_tokenizer *tokenizer) {
    return tokenizer->vocabulary.size;
}

sb_text sb_tokenizer_id_to_token(const sb_tokenizer *tokenizer, int64_t id) {
    return sbi_token_flags(&tokenizer->vocabulary, id)
               ? sbi_token_spelling(&tokenizer->vocabulary, (int32_t)id)
               : (sb_text){0};
}

int64_t sb_tokenizer_token_to_id(const sb_tokenizer *tokenizer, const char *token, size_t size) {
    return token ? sbi_vocabulary_find(&tokenizer->vocabulary, (sb_text){token, size}, ~0U) : -1;
}

bool sb_tokenizer_is_special(const sb_tokenizer *tokenizer, int64_t id) {
    return sbi_token_flags(&tokenizer->vocabulary, id) & SBI_TOKEN_SPECIAL;
}
