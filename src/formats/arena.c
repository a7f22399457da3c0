#include "formats/arena.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"

enum {
    UNIT = 16,
    CHUNK = 16 << 10
};

static char *add_chunk(sbi_arena *arena, size_t bytes) {
    void **chunk = sbi_alloc((uint64_t)bytes + UNIT);
    if (!chunk) {
        return NULL;
    }
    *chunk = arena->newest;
    arena->newest = chunk;
    return (char *)chunk + UNIT;
}

static void *take(sbi_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        sbi_set_error("out of memory: could not allocate %zu items of %zu bytes", count, size);
        return NULL;
    }
    const size_t rounded = bytes ? (bytes + UNIT - 1) / UNIT * UNIT : UNIT;
    arena->taken += rounded;
#ifdef SBI_FUZZING
    return add_chunk(arena, bytes); /* so that AddressSanitizer sees the end of each block */
#endif
    if (rounded > CHUNK / 8) {
        return add_chunk(arena, rounded);
    }
    if (rounded > arena->left) {
        char *fresh = add_chunk(arena, CHUNK);
        if (!fresh) {
            return NULL;
        }
        arena->next = fresh;
        arena->left = CHUNK;
    }
    arena->left -= rounded;
    arena->next += rounded;
    return arena->next - rounded;
}

void *sbi_arena_zeros(sbi_arena *arena, size_t count, size_t size) {
    void *block = take(arena, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *sbi_arena_copy(sbi_arena *arena, const void *items, size_t count, size_t size) {
    void *block = take(arena, count, size);
    return block && count > 0 ? memcpy(block, items, count * size) : block;
}

void sbi_arena_free(sbi_arena *arena) {
    for (void **chunk = arena->newest, **older; chunk; chunk = older) {
        older = *chunk;
        sbi_free(chunk);
    }
    *arena = (sbi_arena){0};
}
