/* Host memory: heap blocks, and each thread's reusable scratch. */
#ifndef SBI_BASE_MEMORY_H
#define SBI_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* A cache line, and the widest vector. */
#define SBI_ALIGNMENT 64

/* Uninitialised memory, aligned to SBI_ALIGNMENT. NULL, with the message set, on failure. */
void *sbi_alloc(uint64_t bytes);
void sbi_free(void *memory);

typedef enum sbi_scratch_slot {
    SBI_SCRATCH_TASK,  /* packed operands and other working data of a kernel */
    SBI_SCRATCH_STAGE, /* results on their way to the output, held across kernels */
    SBI_SCRATCH_SLOTS
} sbi_scratch_slot;

/* The most that a slot may be asked for; together they keep a thread under 16 MiB. */
#define SBI_SCRATCH_LIMIT (4 << 20)

/* This thread's buffer, grown to `bytes`; valid until the slot is asked for again and freed when
 * the thread ends. NULL, with the message set, on failure. */
void *sbi_scratch(sbi_scratch_slot slot, size_t bytes);
/* Frees this thread's now: the main thread never ends as others do. */
void sbi_scratch_free(void);

#endif
