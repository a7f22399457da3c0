/* Files that can be made again: compiled kernels and attestation verdicts. They lie in
 * SAMEBITS_CACHE, or else in samebits/ under XDG_CACHE_HOME or ~/.cache. An entry is written whole
 * or not at all and carries its own digest, so processes can share the folder, and one that is
 * damaged counts as absent. Without a usable folder, everything is absent. */
#ifndef SBI_GPU_CACHE_H
#define SBI_GPU_CACHE_H

#include "gpu/gpu.h"

/* Extra compiler flags, from SAMEBITS_KERNEL_FLAGS. */
const char *sbi_kernel_flags(void);

/* An entry is named by the device, its driver and compiler, the flags and tiles, and `subject`. */
bool sbi_cache_read(const sbi_gpu *gpu, const char *subject, sbi_bytes *content);
void sbi_cache_write(const sbi_gpu *gpu, const char *subject, const void *content, size_t bytes);

#endif
