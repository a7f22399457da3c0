/* The accuracy of exp, against MPFR and float64. It is reached through V-trace: for one terminated
 * step with a reward of 1, a value of 0 and no clipping, the advantage is exp(log ratio). */
#include "support/unit.h"

#include <math.h>
#include <mpfr.h>

#define BATCH 65536

/* As docs/numerics.md states them; the error is given there to two places. */
static const float worst_input = 0x1.da21b2p+5F;
static const double worst_error = 0.87;

static float inputs[BATCH], results[BATCH];

static sb_tensor *wrap_row(float *data, int64_t count) {
    sb_tensor *tensor;
    OK(sb_tensor_wrap(&tensor, SB_FLOAT32, SHAPE(1, count), NULL, data, NULL, NULL));
    return tensor;
}

/* results = exp(inputs), with the same bits on every instruction set. */
static void compute(int count) {
    static float zeros[BATCH], ones[BATCH], targets[BATCH], others[BATCH];
    for (int i = 0; i < count; i++) {
        ones[i] = 1;
    }
    sb_tensor *t[] = {wrap_row(inputs, count),  wrap_row(zeros, count),   wrap_row(ones, count),
                      wrap_row(targets, count), wrap_row(results, count), wrap_row(others, count)};
    sb_rl_options options = SB_RL_DEFAULTS;
    options.rho_bar = INFINITY;
    options.time_axis = 0;
    sb_context *context = new_context(0);
    for (int isa = 0; select_isa(context, isa); isa++) {
        OK(sb_rl_vtrace(context, &t[3], &t[isa == 0 ? 4 : 5], t[0], t[1], t[1], t[2], t[2],
                        &options));
        for (int i = 0; isa > 0 && i < count; i++) {
            CHECK(bits_of(others[i]) == bits_of(results[i]), "exp(%a) is %a, but portably %a",
                  inputs[i], others[i], results[i]);
        }
    }
    sb_context_destroy(context);
    for (size_t i = 0; i < SBI_COUNT(t); i++) {
        sb_tensor_release(t[i]);
    }
}

static float exp_of(float x) {
    inputs[0] = x;
    compute(1);
    return results[0];
}

/* In units of the exact value's last place. Infinity counts as 2^128, where overflow starts. */
static double error_of(float got, double exact) {
    exact = fmin(exact, 0x1p128);
    const int exponent = exact < 0x1p-126 ? -126 : ilogb(exact);
    return ldexp(fabs((isinf(got) ? 0x1p128 : got) - exact), 23 - exponent);
}

static double mpfr_error_of(float got, float x) {
    MPFR_DECL_INIT(exact, 80);
    mpfr_set_flt(exact, x, MPFR_RNDN);
    mpfr_exp(exact, exact, MPFR_RNDN);
    return error_of(got, mpfr_get_d(exact, MPFR_RNDN));
}

TEST(the_special_cases_are_c99s) {
    static const uint32_t cases[][2] = {
        {0x00000000, 0x3f800000}, {0x80000000, 0x3f800000}, {0x00000001, 0x3f800000},
        {0x7f800000, 0x7f800000}, {0xff800000, 0x00000000}, {0x7f7fffff, 0x7f800000},
        {0xff7fffff, 0x00000000}, {0x7fc00000, 0x7fc00000}, {0xff800001, 0x7fc00000},
    };
    for (size_t i = 0; i < SBI_COUNT(cases); i++) {
        assert_int_equal(bits_of(exp_of(float_of(cases[i][0]))), cases[i][1]);
    }
}

TEST(overflow_and_underflow_start_where_they_should) {
    assert_true(isfinite(exp_of(0x1.62e42ep+6F)));
    assert_true(isinf(exp_of(0x1.62e43p+6F)));
    assert_int_equal(bits_of(exp_of(-0x1.9fe368p+6F)), 1);
    assert_int_equal(bits_of(exp_of(-0x1.9fe36ap+6F)), 0);
}

TEST(the_documented_worst_input_has_the_documented_error) {
    const double error = mpfr_error_of(exp_of(worst_input), worst_input);
    CHECK(fabs(error - worst_error) <= 0.005, "the error is %.4f ulp", error);
}

TEST(a_sample_is_within_one_ulp_of_mpfr_and_equals_the_oracle) {
    static const sbi_values ranges[] = {
        {sbi_fill_uniform, .low = -105, .high = 90}, {sbi_fill_uniform, .low = -104, .high = -86},
        {sbi_fill_uniform, .low = 88, .high = 89},   {sbi_fill_uniform, .low = -1, .high = 1},
        {sbi_fill_floats, .low = -30, .high = 7},
    };
    sbi_random random = sbi_random_seeded(1);
    for (int round = 0; round < rounds(16); round++) {
        const int count = 4096;
        for (int i = 0; i < count; i++) {
            const sbi_values *range = &ranges[(size_t)i % SBI_COUNT(ranges)];
            inputs[i] = float_of((uint32_t)range->fill(range, &random, i));
        }
        compute(count);
        for (int i = 0; i < count; i++) {
            const double error = mpfr_error_of(results[i], inputs[i]);
            CHECK(error <= 1, "exp(%a) is %a, %.3f ulp off", inputs[i], results[i], error);
            assert_int_equal(bits_of(results[i]), bits_of(oracle_exp(inputs[i])));
        }
    }
}

/* With SAMEBITS_TEST_ALL=1 an ordinary build tries all 2^32, which takes minutes. */
TEST(no_input_is_worse_than_the_documented_one) {
    const char *all = getenv("SAMEBITS_TEST_ALL");
    const uint64_t step =
        all && strcmp(all, "1") == 0 && TEST_SLOWNESS == 1 ? 1 : 2039 * TEST_SLOWNESS;
    const double bound = error_of(exp_of(worst_input), exp((double)worst_input));
    for (uint64_t bits = 0; bits <= UINT32_MAX;) {
        int count = 0;
        for (; count < BATCH && bits <= UINT32_MAX; bits += step) {
            inputs[count++] = float_of((uint32_t)bits);
        }
        compute(count);
        for (int i = 0; i < count; i++) {
            CHECK(isnan(inputs[i]) ? bits_of(results[i]) == 0x7fc00000
                                   : error_of(results[i], exp((double)inputs[i])) <= bound,
                  "exp(%a) is %a", inputs[i], results[i]);
        }
    }
    print_message("one input in %d: at most %.4f ulp\n", (int)step, bound);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_special_cases_are_c99s),
        cmocka_unit_test(overflow_and_underflow_start_where_they_should),
        cmocka_unit_test(the_documented_worst_input_has_the_documented_error),
        cmocka_unit_test(a_sample_is_within_one_ulp_of_mpfr_and_equals_the_oracle),
        cmocka_unit_test(no_input_is_worse_than_the_documented_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
