/* One primitive's use of a GPU: it holds the device's lock, is in the contract's floating-point
 * mode, and frees its temporaries when it ends. Work is queued on the call's stream. A call on
 * another stream than the last first waits for the device, so all of its work is in one order. */
#ifndef SBI_GPU_JOB_H
#define SBI_GPU_JOB_H

#include "base/error.h"
#include "base/fpmode.h"
#include "base/integer.h"
#include "gpu/buffers.h"
#include "gpu/layout.h"

typedef struct sbi_job {
    const sbi_exec *exec;
    sbi_gpu *gpu;
    const sbi_tiles *tiles;
    sbi_fpmode caller;
    sbi_buffer *temporaries; /* a list */
} sbi_job;

/* If the first succeeds, the second must follow; it puts the device's name on a failure. */
sb_status sbi_job_begin(sbi_job *job, const sbi_exec *exec);
sb_status sbi_job_end(sbi_job *job, sb_status status);

/* Uninitialised memory, in C order, until the job ends. */
sb_status sbi_job_temporary(sbi_job *job, sbi_view *out, sb_dtype dtype, int ndim,
                            const int64_t *shape);
/* Frees those that were made since job->temporaries was `mark`. Queued work may still use them. */
void sbi_job_rewind(sbi_job *job, const sbi_buffer *mark);

/* Queues `groups` groups, which may be none, of the `threads` that the kernel declares. The buffers
 * are views' `memory`, or NULL; the views' offsets belong in the parameters. */
sb_status sbi_job_launch(sbi_job *job, const char *kernel, int64_t groups, int threads,
                         const void *params, size_t params_size, void *const *buffers,
                         int buffer_count);
#define SBI_LAUNCH(job, kernel, groups, threads, params, ...)                                      \
    sbi_job_launch(job, kernel, groups, threads, params, sizeof *(params),                         \
                   (void *const[]){__VA_ARGS__}, (int)SBI_COUNT(((void *const[]){__VA_ARGS__})))

#endif
