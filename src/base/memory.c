#include "base/memory.h"

#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "base/error.h"

/* Large blocks ask for huge pages, which spare most page faults and TLB misses. */
static void advise_huge_pages(char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    const size_t page = 4096;
    if (bytes >= (4 << 20)) {
        const size_t skip = -(uintptr_t)memory % page;
        madvise(memory + skip, bytes - skip, MADV_HUGEPAGE);
    }
#else
    (void)memory;
    (void)bytes;
#endif
}

/* Aligned by hand, with the distance to malloc's pointer in the byte before: glibc's aligned
 * allocators bypass its per-thread cache and fragment the heap. */
void *sbi_alloc(uint64_t bytes) {
    char *raw = bytes <= PTRDIFF_MAX - SBI_ALIGNMENT ? malloc((size_t)bytes + SBI_ALIGNMENT) : NULL;
    if (!raw) {
        sbi_set_error("out of memory: could not allocate %" PRIu64 " bytes", bytes);
        return NULL;
    }
    const size_t skip = SBI_ALIGNMENT - (uintptr_t)raw % SBI_ALIGNMENT;
    raw[skip - 1] = (char)skip;
    advise_huge_pages(raw + skip, (size_t)bytes);
    return raw + skip;
}

void sbi_free(void *memory) {
    if (memory) {
        char *aligned = memory;
        free(aligned - aligned[-1]);
    }
}

typedef struct scratch {
    void *memory;
    size_t bytes;
} scratch;

static _Thread_local scratch slots[SBI_SCRATCH_SLOTS];
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool have_key;

static void free_slots(void *owned) {
    scratch *slot = owned;
    for (int i = 0; i < SBI_SCRATCH_SLOTS; i++) {
        sbi_free(slot[i].memory);
        slot[i] = (scratch){0};
    }
}

void sbi_scratch_free(void) {
    free_slots(slots);
}

static void create_key(void) {
    have_key = pthread_key_create(&key, free_slots) == 0;
}

void *sbi_scratch(sbi_scratch_slot slot, size_t bytes) {
    assert(bytes <= SBI_SCRATCH_LIMIT);
    scratch *own = &slots[slot];
    if (own->memory && bytes <= own->bytes) {
        return own->memory;
    }
    pthread_once(&key_once, create_key);
    if (!have_key || pthread_setspecific(key, slots) != 0) {
        sbi_set_error("out of memory: no thread-local storage is left for scratch memory");
        return NULL;
    }
    sbi_free(own->memory);
    own->memory = sbi_alloc(bytes);
    own->bytes = bytes;
    return own->memory;
}
