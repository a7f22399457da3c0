#include "base/sha256.h"

#include <string.h>

#include "base/host.h"

void sbi_sha256_init(sbi_sha256 *hash) {
    /* The state is the fractional bits of the square roots of the first 8 primes. */
    *hash = (sbi_sha256){.compress = sbi_sha256_blocks_portable,
                         .state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                   0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
#if defined(__x86_64__) || defined(__aarch64__)
    if (sbi_host_get()->sha256) {
        hash->compress = sbi_sha256_blocks_native;
    }
#endif
}

void sbi_sha256_update(sbi_sha256 *hash, const void *data, size_t bytes) {
    const uint8_t *next = data;
    while (bytes > 0) {
        const size_t held = hash->length % 64;
        size_t taken = bytes - bytes % 64;
        if (held == 0 && taken > 0) {
            hash->compress(hash->state, next, taken / 64);
        } else {
            taken = bytes < 64 - held ? bytes : 64 - held;
            memcpy(hash->pending + held, next, taken);
            if (held + taken == 64) {
                hash->compress(hash->state, hash->pending, 1);
            }
        }
        hash->length += taken;
        next += taken;
        bytes -= taken;
    }
}

void sbi_sha256_finish(sbi_sha256 *hash, char hex[65]) {
    uint8_t padding[72] = {0x80};
    const size_t filler = 64 - (hash->length + 8) % 64;
    for (int i = 0; i < 8; i++) {
        padding[filler + i] = (uint8_t)(hash->length * 8 >> (56 - 8 * i));
    }
    sbi_sha256_update(hash, padding, filler + 8);
    for (int i = 0; i < 64; i++) {
        hex[i] = "0123456789abcdef"[hash->state[i / 8] >> (28 - 4 * (i % 8)) & 15];
    }
    hex[64] = '\0';
}
