/* Many small blocks that are freed together. Start from `sbi_arena arena = {0}`. */
#ifndef SBI_FORMATS_ARENA_H
#define SBI_FORMATS_ARENA_H

#include <stddef.h>
#include <stdint.h>

typedef struct sbi_arena {
    void *newest; /* each chunk starts with the address of the one before */
    char *next;
    size_t left;
    uint64_t taken; /* the bytes of all its blocks */
} sbi_arena;

/* `count` items of zeros, or copies of `items`, aligned for any number. NULL, with the message set,
 * on failure, and never for a count of 0. */
void *sbi_arena_zeros(sbi_arena *arena, size_t count, size_t size);
void *sbi_arena_copy(sbi_arena *arena, const void *items, size_t count, size_t size);

void sbi_arena_free(sbi_arena *arena);

/* Points `pointer` at `count` zeroed items, or returns from the caller. */
#define SBI_ARENA_NEW(arena, pointer, count)                                                       \
    do {                                                                                           \
        (pointer) = sbi_arena_zeros(arena, count, sizeof(__typeof__(*(pointer))));                 \
        if (!(pointer)) {                                                                          \
            return SB_ERROR_MEMORY;                                                                \
        }                                                                                          \
    } while (0)

#endif
