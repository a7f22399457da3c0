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
sb_status sbi_gpu_range(sbi_job *job, const sbi_view *from, double *least, double *greatest);
/* b may also be a packed 16-bit matrix, in a product that gpu/packed.c describes. */
sb_status sbi_gpu_matmul(sbi_job *job, const sbi_matmul_args *args);
int64_t sbi_gpu_pack_width(const sbi_exec *exec);
sb_status sbi_gpu_fixed_matmul(sbi_job *job, const sbi_fixed_args *args);
sb_status sbi_gpu_fixed_decode(sbi_job *job, const sbi_view *to, const sbi_view *from);
sb_status sbi_gpu_scan(sbi_job *job, const sbi_scan_args *args);
sb_status sbi_gpu_center(sbi_job *job, const sbi_center_args *args);

#define SBI_DECLARE_GPU_PRIMITIVE(name)                                                            \
    sb_status sbi_gpu_##name(sbi_job *job, const sbi_##name##_args *args);
SBI_PRIMITIVES(SBI_DECLARE_GPU_PRIMITIVE)

#endif
