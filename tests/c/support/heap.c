/* The counters are relaxed, so that they hide no race from ThreadSanitizer. */
#include "support/heap.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "support/support.h"

void *__real_malloc(size_t bytes);
void __real_free(void *memory);
void *__wrap_malloc(size_t bytes);
void *__wrap_realloc(void *memory, size_t bytes);
void __wrap_free(void *memory);

_Atomic int64_t heap_live, heap_most_held;
static _Thread_local int64_t held;
static _Atomic int64_t countdown = -1; /* the allocation that finds 0 here fails */

static void count(void *memory, int sign) {
    const int64_t size = memory ? sign * (int64_t)malloc_usable_size(memory) : 0;
    atomic_fetch_add_explicit(&heap_live, size, memory_order_relaxed);
    held += size;
    int64_t most = atomic_load_explicit(&heap_most_held, memory_order_relaxed);
    while (sign > 0 && held > most &&
           !atomic_compare_exchange_weak_explicit(&heap_most_held, &most, held,
                                                  memory_order_relaxed, memory_order_relaxed)) {
    }
}

void *__wrap_malloc(size_t bytes) {
    const bool fails = atomic_fetch_sub_explicit(&countdown, 1, memory_order_relaxed) == 0;
    void *memory = fails ? NULL : __real_malloc(bytes);
    count(memory, 1);
    return memory;
}

void __wrap_free(void *memory) {
    count(memory, -1);
    __real_free(memory);
}

void *__wrap_realloc(void *memory, size_t bytes) {
    void *moved = __wrap_malloc(bytes);
    if (moved && memory) {
        const size_t size = malloc_usable_size(memory);
        memcpy(moved, memory, size < bytes ? size : bytes);
        __wrap_free(memory);
    }
    return moved;
}

void heap_fail_after(int64_t allocations) {
    countdown = allocations;
}

bool heap_has_failed(void) {
    return atomic_exchange(&countdown, -1) < 0;
}

void in_new_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument) == 0 && pthread_join(thread, NULL) == 0,
          "can't run a thread");
}
