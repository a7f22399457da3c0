#include "cpu/storage.h"

#include "base/lock.h"
#include "base/memory.h"

/* AddressSanitizer must see every block freed. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#define MOST_KEPT 0
#else
#define MOST_KEPT ((uint64_t)1 << 30)
#endif

enum {
    LARGE = 128 << 10,
    SLACK = 8 /* a block may be this fraction too large, and the total this far over its peak */
};

/* It lies in the cache line before the elements. */
typedef struct block {
    uint64_t bytes;
    struct block *newer, *older;
    struct block *next; /* among those about to be freed */
} block;

static block ring = {0, &ring, &ring}; /* ring.older is the newest, and ring.newer the oldest */
static uint64_t kept, used, most_used; /* bytes, in large blocks */

static block *unlink_block(block *b) {
    b->newer->older = b->older;
    b->older->newer = b->newer;
    kept -= b->bytes;
    return b;
}

/* Frees the oldest blocks until at most `bytes` are kept, and drops the lock. */
static void shrink_to(uint64_t bytes) {
    block *dead = NULL;
    while (kept > bytes) {
        block *oldest = unlink_block(ring.newer);
        oldest->next = dead;
        dead = oldest;
    }
    sbi_lock_drop(SBI_LOCK_STORAGE);
    for (block *next; dead; dead = next) {
        next = dead->next;
        sbi_free(dead);
    }
}

/* The newest block that fits, which is the likeliest to be in cache. Without one, it makes room. */
static block *reuse(uint64_t bytes) {
    sbi_lock_take(SBI_LOCK_STORAGE);
    for (block *b = ring.older; b != &ring; b = b->older) {
        if (b->bytes >= bytes && b->bytes - bytes <= bytes / SLACK) {
            unlink_block(b);
            used += b->bytes;
            sbi_lock_drop(SBI_LOCK_STORAGE);
            return b;
        }
    }
    const uint64_t peak = used + bytes > most_used ? used + bytes : most_used;
    shrink_to(peak + peak / SLACK - used - bytes);
    return NULL;
}

static block *allocate_block(uint64_t bytes) {
    block *b = sbi_alloc(bytes + SBI_ALIGNMENT);
    if (!b && bytes >= LARGE) {
        sbi_storage_trim();
        b = sbi_alloc(bytes + SBI_ALIGNMENT);
    }
    if (b) {
        b->bytes = bytes;
    }
    if (b && bytes >= LARGE) {
        sbi_lock_take(SBI_LOCK_STORAGE);
        used += bytes;
        most_used = used > most_used ? used : most_used;
        sbi_lock_drop(SBI_LOCK_STORAGE);
    }
    return b;
}

sb_status sbi_storage_allocate(const sbi_exec *exec, uint64_t bytes, void **memory) {
    (void)exec;
    block *b = bytes >= LARGE ? reuse(bytes) : NULL;
    if (!b && !(b = allocate_block(bytes))) {
        return SB_ERROR_MEMORY;
    }
    *memory = (char *)b + SBI_ALIGNMENT;
    return SB_OK;
}

void sbi_storage_free(void *memory) {
    block *b = (block *)((char *)memory - SBI_ALIGNMENT);
    if (b->bytes < LARGE) {
        sbi_free(b);
        return;
    }
    sbi_lock_take(SBI_LOCK_STORAGE);
    used -= b->bytes;
    kept += b->bytes;
    block *after = b->bytes > MOST_KEPT ? ring.newer : &ring; /* a huge block is first to go */
    *b = (block){b->bytes, after, after->older, NULL};
    b->newer->older = b->older->newer = b;
    shrink_to(MOST_KEPT);
}

void sbi_storage_trim(void) {
    sbi_lock_take(SBI_LOCK_STORAGE);
    most_used = used;
    shrink_to(0);
}
