/* SHA-256 (FIPS 180-4). */
#ifndef SBI_BASE_SHA256_H
#define SBI_BASE_SHA256_H

#include <stddef.h>
#include <stdint.h>

/* Folds whole 64-byte blocks into the state. */
typedef void (*sbi_sha256_blocks)(uint32_t state[8], const uint8_t *data, size_t blocks);

typedef struct sbi_sha256 {
    sbi_sha256_blocks compress;
    uint32_t state[8];
    uint64_t length;
    uint8_t pending[64];
} sbi_sha256;

/* Picks the processor's SHA instructions where it has them. */
void sbi_sha256_init(sbi_sha256 *hash);
void sbi_sha256_update(sbi_sha256 *hash, const void *data, size_t bytes);
/* Writes 64 lower-case hexadecimal digits and a NUL. */
void sbi_sha256_finish(sbi_sha256 *hash, char hex[65]);

extern const uint32_t sbi_sha256_round_constants[64];
void sbi_sha256_blocks_portable(uint32_t state[8], const uint8_t *data, size_t blocks);
/* Built for x86-64 and AArch64 only. */
void sbi_sha256_blocks_native(uint32_t state[8], const uint8_t *data, size_t blocks);

#endif
