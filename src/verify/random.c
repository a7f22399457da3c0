/* PCG64 (XSL-RR), seeded through a SeedSequence. */
#include "verify/random.h"

enum {
    POOL_WORDS = 4
};

static sbi_uint128 add(sbi_uint128 a, sbi_uint128 b) {
    const uint64_t low = a.low + b.low;
    return (sbi_uint128){a.high + b.high + (low < a.low), low};
}

/* The upper half of a 64 by 64 bit product, from 32-bit pieces. */
static uint64_t multiply_high(uint64_t a, uint64_t b) {
    const uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    const uint64_t first = a1 * b0 + (a0 * b0 >> 32), second = a0 * b1 + (uint32_t)first;
    return a1 * b1 + (first >> 32) + (second >> 32);
}

static void step(sbi_random *random) {
    const sbi_uint128 x = random->state, m = {0x2360ed051fc65da4, 0x4385df649fccf645};
    const sbi_uint128 product = {multiply_high(x.low, m.low) + x.high * m.low + x.low * m.high,
                                 x.low * m.low};
    random->state = add(product, random->increment);
}

/* SeedSequence's hash, whose key moves on with every use. */
static uint32_t scramble(uint32_t word, uint32_t *key, uint32_t multiplier) {
    word ^= *key;
    *key *= multiplier;
    word *= *key;
    return word ^ word >> 16;
}

static void fill_pool(uint32_t pool[POOL_WORDS], uint32_t seed) {
    const uint32_t multiplier = 0x931e8875;
    uint32_t key = 0x43b0d7e5;
    for (int i = 0; i < POOL_WORDS; i++) {
        pool[i] = scramble(i == 0 ? seed : 0, &key, multiplier);
    }
    for (int from = 0; from < POOL_WORDS; from++) {
        for (int to = 0; to < POOL_WORDS; to++) {
            if (to != from) {
                const uint32_t mixed =
                    0xca01f9ddU * pool[to] - 0x4973f715U * scramble(pool[from], &key, multiplier);
                pool[to] = mixed ^ mixed >> 16;
            }
        }
    }
}

sbi_random sbi_random_seeded(uint32_t seed) {
    uint32_t pool[POOL_WORDS], key = 0x8b51f9dd;
    fill_pool(pool, seed);
    uint64_t words[4] = {0}; /* the start, then the sequence, each with its upper half first */
    for (int i = 0; i < 8; i++) {
        words[i / 2] |= (uint64_t)scramble(pool[i % POOL_WORDS], &key, 0x58f38ded) << (i % 2 * 32);
    }
    sbi_random random = {.increment = {words[2] << 1 | words[3] >> 63, words[3] << 1 | 1}};
    random.state = add(random.increment, (sbi_uint128){words[0], words[1]});
    step(&random);
    return random;
}

uint64_t sbi_random_bits(sbi_random *random) {
    step(random);
    const uint64_t folded = random->state.high ^ random->state.low;
    const uint64_t turn = random->state.high >> 58;
    return folded >> turn | folded << (-turn & 63);
}

double sbi_random_uniform(sbi_random *random) {
    return (double)(int64_t)(sbi_random_bits(random) >> 11) * 0x1p-53;
}
