/* Finding and opening GPUs. Listing one loads its driver's library; opening it starts a context.
 * Only verify/devices.c opens one for callers, since it must be attested first. */
#ifndef SBI_GPU_DEVICES_H
#define SBI_GPU_DEVICES_H

#include "gpu/gpu.h"

/* CUDA's, then HIP's, then OpenCL's; NULL past the last. */
sbi_gpu *sbi_gpu_at(int index);

/* For a name such as "cuda" or "opencl:1". It loads only that driver, and if there is no such
 * device it says why. */
sb_status sbi_gpu_find(const char *name, sbi_gpu **out);

/* Does nothing if it is open. The caller holds no other GPU's lock. */
sb_status sbi_gpu_open(sbi_gpu *gpu);

#endif
