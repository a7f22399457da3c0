/* The accuracy of the elementary functions, against MPFR and float64.
 *
 * With SAMEBITS_TEST_ALL=1 an ordinary build tries all 2^32 inputs of each. Arguments narrow that
 * to some functions or instruction sets, as in `test_functions log sin avx2`. */
#include "support/unit.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>

#include "support/every_float.h"

static double minus_sin(double x) {
    return -sin(x);
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static double softplus(double x) {
    return x > 50 ? x : log1p(exp(x));
}

static double gelu(double x) {
    return x < -30 ? -0.0 : x / 2 * erfc(-x * sqrt(0.5));
}

typedef struct function {
    const char *name;
    sb_unary *ours;
    double (*exact)(double x);
    int (*precise)(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding); /* NULL if MPFR has none */
    double limit;                                                   /* what we promise, in ulp */
    /* As docs/numerics.md states them; the error is given there to two places. */
    double worst_error;
    float worst_input;
    uint64_t digest; /* of all 2^32 results */
    double (*slope)(double x);
} function;

static const function functions[] = {
    {"exp", sb_exp, exp, mpfr_exp, 1, 0.87, 0x1.da21b2p+5F, 0x401e917f0a2efde5},
    {"expm1", sb_expm1, expm1, mpfr_expm1, 2, 1.45, 0x1.102486p+4F, 0x1b5ce98140f73d1a},
    {"log", sb_log, log, mpfr_log, 1, 0.92, 0x1.556dd2p+1F, 0xf4f962369df7c600},
    {"log1p", sb_log1p, log1p, mpfr_log1p, 2, 1.56, 0x1.561aaep-2F, 0x4507da7462dc6238},
    {"sin", sb_sin, sin, mpfr_sin, 2, 1.55, 0x1.87fd0ap+109F, 0xa43d3ede7290a134, cos},
    {"cos", sb_cos, cos, mpfr_cos, 2, 1.54, -0x1.16adc8p+115F, 0xe96062c3cdf9a177, minus_sin},
    {"tanh", sb_tanh, tanh, mpfr_tanh, 2, 1.45, -0x1.0dcc36p-2F, 0xb0e655623eba40a8},
    {"erf", sb_erf, erf, mpfr_erf, 2, 0.99, -0x1.053634p+0F, 0x94d87e4466898460},
    {"erfc", sb_erfc, erfc, mpfr_erfc, 4, 3.23, 0x1.a4cbdep-1F, 0x2ef9927008431981},
    {"sigmoid", sb_sigmoid, sigmoid, NULL, 4, 2.40, -0x1.0a111ap+2F, 0x8e4391e0d7344aa4},
    {"softplus", sb_softplus, softplus, NULL, 4, 1.93, -0x1.18bb06p+0F, 0xbffe5aae9b5476d7},
    {"gelu", sb_gelu, gelu, NULL, 8, 7.37, -0x1.c2baf2p+2F, 0x8cb2822640c29311},
};

/* A bit for each one that the arguments name, or for all. */
static unsigned chosen_functions, chosen_isas;

/* The first chosen function from `f` on, or NULL. */
static const function *chosen(const function *f) {
    while (f < functions + SBI_COUNT(functions) && !(chosen_functions >> (f - functions) & 1)) {
        f++;
    }
    return f < functions + SBI_COUNT(functions) ? f : NULL;
}

static float value_of(sb_unary *ours, float x) {
    float y;
    sb_tensor *in = wrap_floats(&x, 1), *out = wrap_floats(&y, 1);
    OK(ours(NULL, &out, in));
    sb_tensor_release(in);
    sb_tensor_release(out);
    return y;
}

static double error_at(const function *f, float x) {
    if (!f->precise) {
        return ulp_error(value_of(f->ours, x), f->exact(x));
    }
    MPFR_DECL_INIT(exact, 53);
    mpfr_set_flt(exact, x, MPFR_RNDN);
    f->precise(exact, exact, MPFR_RNDN);
    return ulp_error(value_of(f->ours, x), mpfr_get_d(exact, MPFR_RNDN));
}

/* Wherever float64 gives a float or a NaN, we give the same, with the same sign. */
TEST(the_special_cases_are_c99s) {
    const float inputs[] = {0, 1, 2, FLT_MAX, INFINITY, NAN, float_of(0x7f800001)};
    for (const function *f = chosen(functions); f; f = chosen(f + 1)) {
        for (size_t i = 0; i < 2 * SBI_COUNT(inputs); i++) {
            const float x = i % 2 ? -inputs[i / 2] : inputs[i / 2], y = value_of(f->ours, x);
            const double exact = f->exact(x);
            CHECK((!isnan(exact) && (float)exact != exact) ||
                      bits_of(y) == bits_of(oracle_canonical((float)exact)),
                  "%s(%a) is %a", f->name, x, y);
        }
    }
}

TEST(exp_overflows_and_underflows_where_it_should) {
    assert_true(isfinite(value_of(sb_exp, 0x1.62e42ep+6F)));
    assert_true(isinf(value_of(sb_exp, 0x1.62e43p+6F)));
    assert_int_equal(bits_of(value_of(sb_exp, -0x1.9fe368p+6F)), 1);
    assert_int_equal(bits_of(value_of(sb_exp, -0x1.9fe36ap+6F)), 0);
}

TEST(the_documented_worst_inputs_have_the_documented_errors) {
    for (const function *f = chosen(functions); f; f = chosen(f + 1)) {
        const double error = error_at(f, f->worst_input);
        CHECK(fabs(error - f->worst_error) <= 0.005 && error <= f->limit,
              "%s: the error is %.4f ulp", f->name, error);
    }
}

TEST(a_sample_is_within_the_limits) {
    static const sbi_values ranges[] = {
        {sbi_fill_uniform, .low = -105, .high = 90}, {sbi_fill_uniform, .low = -15, .high = 11},
        {sbi_fill_uniform, .low = -1, .high = 1},    {sbi_fill_floats, .low = -30, .high = 7},
        {sbi_fill_floats, .low = -150, .high = 127},
    };
    sbi_random random = sbi_random_seeded(1);
    for (const function *f = chosen(functions); f; f = chosen(f + 1)) {
        for (int i = 0; i < rounds(2000); i++) {
            const sbi_values *range = &ranges[(size_t)i % SBI_COUNT(ranges)];
            const float x = float_of((uint32_t)range->fill(range, &random, i));
            const double error = error_at(f, x);
            CHECK(error <= f->limit, "%s(%a) is %.3f ulp off", f->name, x, error);
        }
    }
}

TEST(no_input_is_worse_than_the_documented_one) {
    const char *all = getenv("SAMEBITS_TEST_ALL");
    const uint32_t step =
        all && strcmp(all, "1") == 0 && TEST_SLOWNESS == 1 ? 1 : 8191 * TEST_SLOWNESS;
    for (const function *f = chosen(functions); f; f = chosen(f + 1)) {
        const float_findings found = sweep_floats(
            &(float_sweep){f->ours, f->exact, f->slope, chosen_isas, step, f->worst_error - 0.01});
        if (step == 1) {
            print_message("%s: %.4f ulp at %a, digest 0x%016llx\n", f->name, found.error,
                          found.input, (unsigned long long)found.digest);
        }
        CHECK(found.error <= f->worst_error + 0.005, "%s(%a) is %.4f ulp off", f->name, found.input,
              found.error);
        CHECK(step > 1 || found.digest == f->digest, "%s has another digest", f->name);
    }
}

static void choose(const char *name) {
    for (size_t i = 0; i < SBI_COUNT(functions); i++) {
        if (strcmp(name, functions[i].name) == 0) {
            chosen_functions |= 1U << i;
            return;
        }
    }
    for (int i = 0; sb_isa_name(i); i++) {
        if (strcmp(name, sb_isa_name(i)) == 0) {
            chosen_isas |= 1U << i;
            return;
        }
    }
    CHECK(false, "%s is neither a function nor one of this machine's instruction sets", name);
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        choose(arguments[i]);
    }
    chosen_functions = chosen_functions ? chosen_functions : ~0U;
    const bool every_isa = !chosen_isas;
    for (int i = 0; every_isa && sb_isa_name(i); i++) {
        chosen_isas |= 1U << i;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_special_cases_are_c99s),
        cmocka_unit_test(exp_overflows_and_underflows_where_it_should),
        cmocka_unit_test(the_documented_worst_inputs_have_the_documented_errors),
        cmocka_unit_test(a_sample_is_within_the_limits),
        cmocka_unit_test(no_input_is_worse_than_the_documented_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
