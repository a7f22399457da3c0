/* The accuracy of pow, sampled, against MPFR and float64. */
#include "support/unit.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>

#include "support/every_float.h"

enum {
    BATCH = 4096
};

static float bases[BATCH], exponents[BATCH], results[BATCH];

static void compute(int count) {
    sb_tensor *a = wrap_floats(bases, count), *b = wrap_floats(exponents, count),
              *y = wrap_floats(results, count);
    OK(sb_pow(NULL, &y, a, b));
    sb_tensor_release(a);
    sb_tensor_release(b);
    sb_tensor_release(y);
}

static double precise_pow(double a, double b) {
    MPFR_DECL_INIT(base, 53);
    MPFR_DECL_INIT(exponent, 53);
    mpfr_set_d(base, a, MPFR_RNDN);
    mpfr_set_d(exponent, b, MPFR_RNDN);
    mpfr_pow(base, base, exponent, MPFR_RNDN);
    return mpfr_get_d(base, MPFR_RNDN);
}

TEST(the_special_cases_are_c99s) {
    static const float values[] = {0,
                                   FLT_TRUE_MIN,
                                   0.25F,
                                   0.5F,
                                   0x1.fffffep-1F,
                                   1,
                                   0x1.000002p0F,
                                   2,
                                   3,
                                   4,
                                   5,
                                   0x1.fffffep22F,
                                   0x1.fffffep23F,
                                   0x1p24F,
                                   0x1p31F,
                                   FLT_MAX,
                                   INFINITY,
                                   NAN};
    const int n = 2 * (int)SBI_COUNT(values);
    for (int i = 0; i < n * n; i++) {
        bases[i] = copysignf(values[i / n / 2], i / n % 2 ? -1 : 1);
        exponents[i] = copysignf(values[i % n / 2], i % 2 ? -1 : 1);
    }
    compute(n * n);
    for (int i = 0; i < n * n; i++) {
        const double exact = precise_pow(bases[i], exponents[i]);
        const bool is_float = isnan(exact) || (float)exact == exact;
        CHECK(is_float ? bits_of(results[i]) == bits_of(oracle_canonical((float)exact))
                       : ulp_error(results[i], exact) <= 2,
              "pow(%a, %a) is %a", bases[i], exponents[i], results[i]);
    }
}

TEST(the_documented_worst_input_has_the_documented_error) {
    bases[0] = 0x1.94ffp+0F;
    exponents[0] = 3;
    compute(1);
    assert_true(fabs(ulp_error(results[0], precise_pow(bases[0], 3)) - 1.29) <= 0.005);
}

static float draw(const sbi_values *values, sbi_random *random) {
    return float_of((uint32_t)values->fill(values, random, 0));
}

/* Exponents are chosen so that the results cover the whole range of floats. */
TEST(a_sample_is_within_two_ulp) {
    static const sbi_values ranges[] = {{sbi_fill_floats, .low = -149, .high = 127},
                                        {sbi_fill_uniform, .low = 0.5, .high = 1.5},
                                        {sbi_fill_uniform, .low = 0.9999, .high = 1.0001},
                                        {sbi_fill_uniform, .low = -20, .high = 20}};
    static const sbi_values logarithms = {sbi_fill_uniform, .low = -105, .high = 90};
    sbi_random random = sbi_random_seeded(1);
    for (int round = 0; round < rounds(200); round++) {
        for (int i = 0; i < BATCH; i++) {
            bases[i] = draw(&ranges[(size_t)i % SBI_COUNT(ranges)], &random);
            const float b = draw(&logarithms, &random) / logf(fabsf(bases[i]));
            exponents[i] = bases[i] < 0 ? rintf(b) : b;
        }
        compute(BATCH);
        for (int i = 0; i < BATCH; i++) {
            const double exact = (round == 0 ? precise_pow : pow)(bases[i], exponents[i]);
            const double error = ulp_error(results[i], exact);
            CHECK(error <= 2, "pow(%a, %a) is %.3f ulp off", bases[i], exponents[i], error);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_special_cases_are_c99s),
        cmocka_unit_test(the_documented_worst_input_has_the_documented_error),
        cmocka_unit_test(a_sample_is_within_two_ulp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
