/* Device memory, pooled by size. All of a device's work is in one order (see job.h), so a buffer
 * can be given out again while work that used it is still queued. One that was lent is given out
 * again only after the whole device has been waited for, which is done for many at once. */
#ifndef SBI_GPU_BUFFERS_H
#define SBI_GPU_BUFFERS_H

#include "gpu/gpu.h"

/* What a view's `memory` points to on a GPU. */
typedef struct sbi_buffer {
    sbi_gpu *gpu;
    void *memory;     /* the driver's handle, aligned to 256 bytes unless it is a caller's */
    int size_class;   /* negative for a caller's memory */
    atomic_bool lent; /* another library has had it, and may have queued work on any stream */
    struct sbi_buffer *next;
} sbi_buffer;

/* For these two, the caller holds the GPU's lock and has entered it. */
sb_status sbi_buffer_allocate(sbi_gpu *gpu, uint64_t bytes, sbi_buffer **out);
void sbi_buffers_trim(sbi_gpu *gpu);

/* A buffer over a caller's memory, for a driver whose handles are addresses. NULL without memory.
 */
sbi_buffer *sbi_buffer_borrow(sbi_gpu *gpu, void *address);

/* Returns it to the pool, or forgets a caller's, from any thread. */
void sbi_buffer_free(void *own);

/* For a driver whose handles are addresses. */
uintptr_t sbi_buffer_address(const void *buffer);

#endif
