/* The heap, counted and made to fail. The linker sends a program's calls of malloc, realloc and
 * free here, and the library's, if CMakeLists.txt lists it among those that watch the heap. */
#ifndef TESTS_HEAP_H
#define TESTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

extern _Atomic int64_t heap_live; /* bytes, in all threads */
extern _Atomic int64_t
    heap_most_held; /* by any one thread: what it allocated, less what it freed */

/* One allocation will fail, after this many more in any thread. */
void heap_fail_after(int64_t allocations);
/* Calls that off, and says whether it has happened. */
bool heap_has_failed(void);

/* A new thread has no scratch memory yet, and gives it back when it ends. */
void in_new_thread(void *(*body)(void *), void *argument);

#endif
