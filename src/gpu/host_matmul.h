/* A product of host matrices, in which copies overlap the kernels. */
#ifndef SBI_GPU_HOST_MATMUL_H
#define SBI_GPU_HOST_MATMUL_H

#include "base/backend.h"

/* The back-end table's host_matmul. It begins its own job. */
sb_status sbi_gpu_host_matmul(const sbi_exec *exec, const sbi_view *c, const sbi_view *a,
                              const sbi_view *b);

#endif
