/* A large product of host matrices on a GPU, whose copies overlap its kernels. */
#ifndef SBI_OPS_HOST_MATMUL_H
#define SBI_OPS_HOST_MATMUL_H

#include "ops/entry.h"

/* The `from_host` of the list's matmul. */
sb_status sbi_matmul_from_host(const sbi_call *call, sb_tensor **outputs, sbi_tensors inputs,
                               bool *taken);

#endif
