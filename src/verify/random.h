/* The stream of NumPy's default_rng, from which the conformance inputs are drawn. The functions
 * that return a double need the contract's floating-point mode. */
#ifndef SBI_VERIFY_RANDOM_H
#define SBI_VERIFY_RANDOM_H

#include <stdint.h>

typedef struct sbi_uint128 {
    uint64_t high, low;
} sbi_uint128;

typedef struct sbi_random {
    sbi_uint128 state, increment;
} sbi_random;

sbi_random sbi_random_seeded(uint32_t seed);
uint64_t sbi_random_bits(sbi_random *random);
/* A multiple of 2^-53 in [0, 1). */
double sbi_random_uniform(sbi_random *random);
/* NumPy's standard_normal. Its tables are computed here, so float64's last bits may differ from
 * NumPy's; they are the same on every platform. */
double sbi_random_normal(sbi_random *random);

#endif
