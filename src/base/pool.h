/* The process's worker threads. They start when first needed, sleep when idle, and start again in
 * a forked child. A caller works too and borrows only idle workers, so concurrent and nested
 * callers never wait for one another. */
#ifndef SBI_BASE_POOL_H
#define SBI_BASE_POOL_H

#include <stdint.h>

#include "samebits/status.h"

#define SBI_MAX_THREADS 1024

typedef sb_status (*sbi_task)(const void *argument, int64_t index);

/* Runs task(argument, i) for i in [0, count) on up to `threads` threads, in any order. The first
 * failure stops new tasks and becomes the caller's, message included. Workers run in the
 * contract's floating-point mode; the caller sets its own. */
sb_status sbi_parallel_for(int threads, int64_t count, sbi_task task, const void *argument);

#endif
