/* Jansson's lexer drops a character when its buffer can't grow, and then misreads the token or runs
 * past its end. So a parse never sees an allocation fail: we jump out of it, and free what it held.
 * Jansson has one allocator for the process. Ours passes every other call on to the one before. */
#include "formats/json/guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/error.h"

typedef struct parse {
    jmp_buf escape;
    sbi_bytes log; /* each block that was allocated or freed, so live ones are odd in number */
} parse;

static _Thread_local parse *current;
static json_malloc_t earlier_malloc;
static json_free_t earlier_free;

static void **next_entry(void) {
    if (sbi_bytes_reserve(&current->log, sizeof(void *)) != SB_OK) {
        longjmp(current->escape, 1);
    }
    return (void **)(current->log.data + current->log.size);
}

static void *guarded_malloc(size_t size) {
    if (!current) {
        return earlier_malloc(size);
    }
    void **entry = next_entry();
    if (!(*entry = earlier_malloc(size))) {
        longjmp(current->escape, 1);
    }
    current->log.size += sizeof *entry;
    return *entry;
}

static void guarded_free(void *block) {
    if (current && block) {
        *next_entry() = block;
        current->log.size += sizeof block;
    }
    earlier_free(block);
}

static void install(void) {
    json_get_alloc_funcs(&earlier_malloc, &earlier_free);
    json_set_alloc_funcs(guarded_malloc, guarded_free);
}

static int by_address(const void *a, const void *b) {
    const uintptr_t x = (uintptr_t)(*(void *const *)a), y = (uintptr_t)(*(void *const *)b);
    return (x > y) - (x < y);
}

static void free_live_blocks(void **blocks, size_t count) {
    if (count > 0) {
        qsort(blocks, count, sizeof *blocks, by_address);
    }
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && blocks[i] == blocks[i + 1]) {
            i++;
        } else {
            earlier_free(blocks[i]);
        }
    }
}

/* The log is not its own, since a jump may lose what has changed in its locals. */
static __attribute__((noinline)) bool load(json_t **root, const char *text, size_t size,
                                           size_t flags, json_error_t *error) {
    if (setjmp(current->escape)) {
        return false;
    }
    *root = json_loadb(text, size, flags, error);
    return true;
}

sb_status sbi_json_try(json_t **root, const char *text, size_t size, size_t flags,
                       json_error_t *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    parse attempt = {.log = {0}};
    *root = NULL;
    current = &attempt;
    const bool ended = load(root, text, size, flags, error);
    current = NULL;
    if (!ended) {
        free_live_blocks((void **)attempt.log.data, attempt.log.size / sizeof(void *));
    }
    sbi_bytes_free(&attempt.log);
    /* If the host has replaced the allocator since, Jansson fails by itself, with no text. */
    return ended && (*root || error->text[0])
               ? SB_OK
               : SBI_FAIL(SB_ERROR_MEMORY, "out of memory for the JSON");
}
