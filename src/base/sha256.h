/* SHA-256 (FIPS 180-4). */
#ifndef SBI_BASE_SHA256_H
#define SBI_BASE_SHA256_H

#include "base/sha256_blocks.h"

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

#endif
