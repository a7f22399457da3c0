/* The GPU's entries for the back-end table, which base/backend.h describes. backend.c begins a job
 * around each, and they may call one another. */
#ifndef SBI_GPU_PRIMITIVES_H
#define SBI_GPU_PRIMITIVES_H

#include "gpu/job.h"

/* Reading waits for the device. The last two also take empty views. */
sb_status sbi_gpu_read(sbi_job *job, const sbi_view *from, int64_t first, int64_t count,
                       void *host);
sb_status sbi_gpu_write(sbi_job *job, const sbi_view *to, const void *host);
sb_status sbi_gpu_copy(sbi_job *job, const sbi_view *to, const sbi_view *from);
/* `from` if it has the type and is in C order, or else a temporary copy that is. */
sb_status sbi_gpu_dense(sbi_job *job, sbi_view *out, const sbi_view *from, sb_dtype dtype);
sb_status sbi_gpu_range(sbi_job *job, const sbi_view *from, double *least, double *greatest);
int64_t sbi_gpu_pack_width(const sbi_exec *exec);
sb_status sbi_gpu_fixed_decode(sbi_job *job, const sbi_view *to, const sbi_view *from);

/* cuBLAS's product where sb_matmul_fast allows it, and otherwise ours. */
sb_status sbi_gpu_fast_matmul(sbi_job *job, const sbi_matmul_args *args);

/* matmul's b may also be a packed 16-bit matrix, in a product that gpu/packed.c describes. */
#define SBI_DECLARE_GPU_PRIMITIVE(name)                                                            \
    sb_status sbi_gpu_##name(sbi_job *job, const sbi_##name##_args *args);
SBI_PRIMITIVES(SBI_DECLARE_GPU_PRIMITIVE)

#endif
