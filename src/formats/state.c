#include "formats/state.h"

#include "base/error.h"
#include "base/memory.h"
#include "formats/names.h"
#include "tensor/read.h"

struct sb_state {
    sbi_names tensors, metadata;
};

sb_status sb_state_create(sb_state **out) {
    SBI_REQUIRE(out);
    *out = sbi_alloc(sizeof **out);
    if (!*out) {
        return SB_ERROR_MEMORY;
    }
    **out = (sb_state){0};
    return SB_OK;
}

static void release_tensor(void *tensor) {
    sb_tensor_release(tensor);
}

void sb_state_destroy(sb_state *state) {
    if (state) {
        sbi_names_clear(&state->tensors, release_tensor);
        sbi_names_clear(&state->metadata, sbi_free);
        sbi_free(state);
    }
}

sb_status sb_state_add(sb_state *state, const char *name, sb_tensor *tensor) {
    SBI_REQUIRE(state);
    SBI_REQUIRE(name);
    SBI_REQUIRE(tensor);
    if (sb_state_find(state, name)) {
        return SBI_FAIL(SB_ERROR_VALUE, "the state already has a tensor named \"%.200s\"", name);
    }
    SBI_TRY(sbi_names_add(&state->tensors, name, tensor));
    sb_tensor_retain(tensor);
    return SB_OK;
}

sb_status sb_state_set_metadata(sb_state *state, const char *key, const char *value) {
    SBI_REQUIRE(state);
    SBI_REQUIRE(key);
    SBI_REQUIRE(value);
    char *copy = sbi_copy_string(value);
    if (!copy) {
        return SB_ERROR_MEMORY;
    }
    sbi_named *entry = sbi_names_find(&state->metadata, key);
    if (entry) {
        sbi_free(entry->value);
        entry->value = copy;
        return SB_OK;
    }
    const sb_status status = sbi_names_add(&state->metadata, key, copy);
    if (status != SB_OK) {
        sbi_free(copy);
    }
    return status;
}

void sbi_state_swap_metadata(sb_state *a, sb_state *b) {
    const sbi_names held = a->metadata;
    a->metadata = b->metadata;
    b->metadata = held;
}

static sbi_named entry_at(const sbi_names *names, int64_t index) {
    return index >= 0 && index < names->count ? names->entries[index] : (sbi_named){0};
}

static void *value_of(const sbi_names *names, const char *name) {
    const sbi_named *entry = name ? sbi_names_find(names, name) : NULL;
    return entry ? entry->value : NULL;
}

int64_t sb_state_count(const sb_state *state) {
    return state->tensors.count;
}

const char *sb_state_name(const sb_state *state, int64_t index) {
    return entry_at(&state->tensors, index).name;
}

sb_tensor *sb_state_tensor(const sb_state *state, int64_t index) {
    return entry_at(&state->tensors, index).value;
}

sb_tensor *sb_state_find(const sb_state *state, const char *name) {
    return value_of(&state->tensors, name);
}

const char *sb_state_metadata_key(const sb_state *state, int64_t index) {
    return entry_at(&state->metadata, index).name;
}

const char *sb_state_metadata(const sb_state *state, const char *key) {
    return value_of(&state->metadata, key);
}

sb_status sb_state_digest(sb_context *context, const sb_state *state, char digest[SB_DIGEST_SIZE]) {
    SBI_REQUIRE(state);
    SBI_REQUIRE(digest);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (int64_t i = 0; i < sb_state_count(state); i++) {
        SBI_TRY(sbi_tensor_hash(context, sb_state_tensor(state, i), &hash));
    }
    sbi_sha256_finish(&hash, digest);
    return SB_OK;
}
