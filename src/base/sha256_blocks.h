/* SHA-256's compression function, in portable C and on the processor's own instructions. */
#ifndef SBI_BASE_SHA256_BLOCKS_H
#define SBI_BASE_SHA256_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

/* Folds whole 64-byte blocks into the state. */
typedef void (*sbi_sha256_blocks)(uint32_t state[8], const uint8_t *data, size_t blocks);

extern const uint32_t sbi_sha256_round_constants[64];
void sbi_sha256_blocks_portable(uint32_t state[8], const uint8_t *data, size_t blocks);
/* Built for x86-64 and AArch64 only. */
void sbi_sha256_blocks_native(uint32_t state[8], const uint8_t *data, size_t blocks);

#endif
