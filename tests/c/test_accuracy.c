/* All paths could agree on a wrong answer, so these compare with MPFR and with float64. */
#include "support/unit.h"

#include <math.h>
#include <mpfr.h>

#include "math/fma.h"

/* Exact, then rounded once: float32's products and sums span under 600 bits. */
static float exact_fma(float a, float b, float c) {
    MPFR_DECL_INIT(sum, 640);
    MPFR_DECL_INIT(factor, 24);
    mpfr_set_flt(sum, a, MPFR_RNDN);
    mpfr_set_flt(factor, b, MPFR_RNDN);
    mpfr_mul(sum, sum, factor, MPFR_RNDN);
    mpfr_set_flt(factor, c, MPFR_RNDN);
    mpfr_add(sum, sum, factor, MPFR_RNDN);
    return mpfr_get_flt(sum, MPFR_RNDN);
}

/* Checks the library's software fma and the oracle's. True if float64 arithmetic gets it wrong. */
static bool check_fma(float a, float b, float c) {
    const uint32_t exact = bits_of(oracle_canonical(exact_fma(a, b, c)));
    const uint32_t soft = bits_of(oracle_canonical(sbi_fma_soft(a, b, c)));
    const uint32_t oracle = bits_of(oracle_canonical(oracle_fma(a, b, c)));
    CHECK(soft == exact && oracle == exact, "fma(%a, %a, %a) is %08x; ours %08x, the oracle's %08x",
          a, b, c, exact, soft, oracle);
    return bits_of(oracle_canonical((float)((double)a * b + c))) != exact;
}

static float draw(sbi_random *random, int low, int high) {
    const sbi_values values = {.dtype = SB_FLOAT32, .low = low, .high = high};
    return float_of((uint32_t)sbi_fill_floats(&values, random, 0));
}

TEST(fma_on_the_triples_that_some_c_libraries_miss) {
    static const uint32_t triples[][4] = {{0x1a000040, 0x19ffff80, 0x00343b1d, 0x00343b1d},
                                          {0xba51ce45, 0x391c2ebd, 0x4033a8a4, 0x4033a8a3}};
    for (size_t i = 0; i < SBI_COUNT(triples); i++) {
        const float a = float_of(triples[i][0]), b = float_of(triples[i][1]),
                    c = float_of(triples[i][2]);
        assert_int_equal(bits_of(sbi_fma_soft(a, b, c)), triples[i][3]);
        check_fma(a, b, c);
        check_fma(-a, b, -c);
    }
}

TEST(fma_on_special_values) {
    static const uint32_t bits[] = {0,          1,          0x007fffff, 0x00800000, 0x1a000000,
                                    0x3f000000, 0x3f7fffff, 0x3f800000, 0x3f800001, 0x73000000,
                                    0x7f7fffff, 0x7f800000, 0x7fa00001};
    float values[2 * SBI_COUNT(bits)];
    const size_t n = SBI_COUNT(values);
    for (size_t i = 0; i < n; i++) {
        values[i] = float_of(bits[i / 2] | (uint32_t)i << 31);
    }
    for (size_t i = 0; i < n * n * n; i++) {
        check_fma(values[i % n], values[i / n % n], values[i / n / n]);
    }
}

/* (1 + e)(1 - e) times half of c's last place falls short of a tie by less than float64 holds. */
TEST(fma_on_near_ties) {
    sbi_random random = sbi_random_seeded(1);
    int hard = 0;
    const int count = rounds(200000);
    for (int i = 0; i < count; i++) {
        const float c = i % 4 ? draw(&random, -126, 127) : draw(&random, -149, -126);
        const int half_place = (int)sbi_max(ilogbf(c), -126) - 24;
        const float e = (float)random_below(&random, 300) * 0x1p-23F;
        const float a = ldexpf(1 + e, half_place / 2),
                    b = ldexpf(1 - e, half_place - half_place / 2);
        hard += check_fma(random_below(&random, 2) ? a : -a, b, c);
    }
    assert_true(hard > count / 4);
}

/* The product of two odd 13-bit numbers often is a tie, which a far smaller c must break. */
TEST(fma_on_ties_that_the_addend_breaks) {
    sbi_random random = sbi_random_seeded(2);
    int hard = 0;
    const int count = rounds(100000);
    for (int i = 0; i < count; i++) {
        const float a = (float)(4097 + 2 * random_below(&random, 800));
        const float b = (float)(4097 + 2 * random_below(&random, 800));
        hard += check_fma(a, b, draw(&random, -149, -20));
    }
    assert_true(hard > count / 4);
}

TEST(fma_on_random_values_subnormals_and_cancellation) {
    sbi_random random = sbi_random_seeded(3);
    for (int i = 0; i < rounds(100000); i++) {
        const float a = draw(&random, -149, 127), b = draw(&random, -149, 127);
        check_fma(a, b, draw(&random, -149, 127));
        check_fma(a, b, -(a * b));
        const float x = draw(&random, -80, -60), y = draw(&random, -80, -60);
        check_fma(x, y, draw(&random, -150, -124));
    }
}

/* The error of a @ b relative to float64's, in the Frobenius norm, on normal inputs. */
static double relative_error(int64_t m, int64_t k, int64_t n) {
    const sbi_values normal = {.fill = sbi_fill_normal};
    sbi_random random = sbi_random_seeded(4);
    sb_tensor *a = new_input(&random, &normal, PLAIN, SHAPE(m, k));
    sb_tensor *b = new_input(&random, &normal, PLAIN, SHAPE(k, n)), *c = NULL;
    OK(sb_matmul(NULL, &c, a, b));
    const float *x = sb_tensor_data(a), *y = sb_tensor_data(b), *z = sb_tensor_data(c);
    double errors = 0, squares = 0;
    for (int64_t i = 0; i < m * n; i++) {
        double sum = 0;
        for (int64_t j = 0; j < k; j++) {
            sum += (double)x[i / n * k + j] * y[j * n + i % n];
        }
        errors += (z[i] - sum) * (z[i] - sum);
        squares += sum * sum;
    }
    sb_tensor_release(a);
    sb_tensor_release(b);
    sb_tensor_release(c);
    return sqrt(errors / squares);
}

/* One chain of 4096 terms would have about 1.2e-6. */
TEST(matmul_is_close_to_float64) {
    assert_true(relative_error(40, 16, 40) < 1e-7);
    assert_true(relative_error(40, 4096, 40) < 3.5e-7);
    assert_true(relative_error(16, 65536, 16) < 5e-7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fma_on_the_triples_that_some_c_libraries_miss),
        cmocka_unit_test(fma_on_special_values),
        cmocka_unit_test(fma_on_near_ties),
        cmocka_unit_test(fma_on_ties_that_the_addend_breaks),
        cmocka_unit_test(fma_on_random_values_subnormals_and_cancellation),
        cmocka_unit_test(matmul_is_close_to_float64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
