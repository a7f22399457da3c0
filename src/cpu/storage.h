/* Tensors' memory on the CPU. Large blocks are kept for reuse, since the system would otherwise
 * take their pages back and clear them again at every step of a loop. */
#ifndef SBI_CPU_STORAGE_H
#define SBI_CPU_STORAGE_H

#include "base/backend.h"

sb_status sbi_storage_allocate(const sbi_exec *exec, uint64_t bytes, void **memory);
void sbi_storage_free(void *memory);
/* Frees the blocks that are being kept. */
void sbi_storage_trim(void);

#endif
