/* The conformance inputs' stream against values that NumPy 2.4 printed. */
#include <math.h>

#include "support/support.h"

static void check_bits(uint32_t seed, uint64_t first, uint64_t second) {
    sbi_random random = sbi_random_seeded(seed);
    CHECK(sbi_random_bits(&random) == first && sbi_random_bits(&random) == second,
          "seed %u does not give default_rng's stream", seed);
}

int main(void) {
    check_bits(0, 0xa30febcfd9c2825f, 0x4510bdf882d9d721);
    check_bits(42, 0xc621fbcd16d92688, 0x705a5661a791ffc1);
    check_bits(UINT32_MAX, 0x407f5fa930d8fd9f, 0x3814b22eb9684802);

    sbi_random random = sbi_random_seeded(7);
    CHECK(sbi_random_uniform(&random) == 0x1.400c8353e3ca9p-1, "the uniform differs");

    random = sbi_random_seeded(1);
    double sum = 0, last = 0;
    int in_tail = 0;
    for (int i = 0; i < 200000; i++) {
        last = sbi_random_normal(&random);
        sum += last;
        in_tail += fabs(last) > 3.6541528853610088;
    }
    CHECK(in_tail == 60 && fabs(sum + 496.67869609619027) < 1e-9 &&
              fabs(last + 0x1.69b84e9339042p-5) < 1e-13,
          "%d normals are in the tail, their sum is %.17g and the last %a", in_tail, sum, last);
    return 0;
}
