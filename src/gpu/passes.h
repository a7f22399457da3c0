/* Kernels that pass over their rows several times, with the rows' sums formed in between. */
#ifndef SBI_GPU_PASSES_H
#define SBI_GPU_PASSES_H

#include "gpu/rows.h"

/* Makes a kernel's passes. Its parameters start with `rows`, and its first buffer is the ledger,
 * which is put into buffers[0]. */
sb_status sbi_run_passes(sbi_job *job, const char *kernel, gpu_rows *rows, size_t params_size,
                         void **buffers, int buffer_count);
#define SBI_RUN_PASSES(job, kernel, params, ...)                                                   \
    sbi_run_passes(job, kernel, &(params)->rows, sizeof *(params), (void *[]){NULL, __VA_ARGS__},  \
                   (int)SBI_COUNT(((void *[]){NULL, __VA_ARGS__})))

#endif
