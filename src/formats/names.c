#include "formats/names.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"

enum {
    NONE = -1
};

char *sbi_copy_string(const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = sbi_alloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

sbi_named *sbi_names_find(const sbi_names *names, const char *name) {
    for (int32_t at = names->count ? names->root : NONE; at != NONE;) {
        sbi_named *entry = &names->entries[at];
        const int order = strcmp(name, entry->name);
        if (order == 0) {
            return entry;
        }
        at = entry->below[order > 0];
    }
    return NULL;
}

static int32_t level_of(const sbi_named *entries, int32_t at) {
    return at == NONE ? 0 : entries[at].level;
}

/* Lifts the child on one side above its parent, and returns it. */
static int32_t rotate(sbi_named *entries, int32_t at, int side) {
    const int32_t child = entries[at].below[side];
    entries[at].below[side] = entries[child].below[!side];
    entries[child].below[!side] = at;
    return child;
}

/* An AA tree: a left child is on a lower level than its parent, and so is a right child's right. */
static int32_t insert(sbi_named *entries, int32_t at, int32_t added) { // NOLINT(misc-no-recursion)
    if (at == NONE) {
        return added;
    }
    const int side = strcmp(entries[added].name, entries[at].name) > 0;
    entries[at].below[side] = insert(entries, entries[at].below[side], added);
    if (level_of(entries, entries[at].below[0]) == entries[at].level) {
        at = rotate(entries, at, 0);
    }
    const int32_t right = entries[at].below[1];
    if (right != NONE && level_of(entries, entries[right].below[1]) == entries[at].level) {
        at = rotate(entries, at, 1);
        entries[at].level++;
    }
    return at;
}

static sb_status grow(sbi_names *names) {
    if (names->capacity > INT32_MAX / 2) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of memory: there are too many names");
    }
    const int32_t capacity = names->capacity ? 2 * names->capacity : 16;
    sbi_named *entries = sbi_alloc((uint64_t)capacity * sizeof *entries);
    if (!entries) {
        return SB_ERROR_MEMORY;
    }
    if (names->count) {
        memcpy(entries, names->entries, (size_t)names->count * sizeof *entries);
    }
    sbi_free(names->entries);
    names->entries = entries;
    names->capacity = capacity;
    return SB_OK;
}

sb_status sbi_names_add(sbi_names *names, const char *name, void *value) {
    if (names->count == names->capacity) {
        SBI_TRY(grow(names));
    }
    char *copy = sbi_copy_string(name);
    if (!copy) {
        return SB_ERROR_MEMORY;
    }
    const int32_t added = names->count++;
    names->entries[added] = (sbi_named){copy, value, {NONE, NONE}, 1};
    names->root = insert(names->entries, added ? names->root : NONE, added);
    return SB_OK;
}

void sbi_names_clear(sbi_names *names, void (*release)(void *value)) {
    for (int32_t i = 0; i < names->count; i++) {
        sbi_free(names->entries[i].name);
        if (release) {
            release(names->entries[i].value);
        }
    }
    sbi_free(names->entries);
    *names = (sbi_names){0};
}
