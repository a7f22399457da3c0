/* Q16.16 at the edges of int64. */
#include <math.h>
#include <stdlib.h>

#include "support/support.h"

#define POWER(n) ((int64_t)1 << (n))

enum {
    TERMS = 5
};

/* The sum of a[i] * b[i], of encoded values. */
static const struct edge {
    const char *name;
    int64_t a[TERMS], b[TERMS];
    bool fits;
    int64_t result; /* with `wrap`, where it does not fit */
} edges[] = {
    {"half a step", {32768}, {1}, true, 1},
    {"minus half a step", {-32768}, {1}, true, 0},
    {"below minus half a step", {-32769}, {1}, true, -1},
    {"a sum that float64 rounds", {POWER(27), 32767}, {POWER(27), 1}, true, POWER(38)},
    {"INT64_MAX", {INT64_MAX}, {1}, true, POWER(47)},
    {"INT64_MAX from parts",
     {POWER(31), POWER(31), -1},
     {POWER(31), POWER(31), 1},
     true,
     POWER(47)},
    {"INT64_MIN", {INT64_MIN}, {1}, true, -POWER(47)},
    {"INT64_MIN from parts", {POWER(32)}, {-POWER(31)}, true, -POWER(47)},
    {"partial sums overflow",
     {INT64_MAX, INT64_MAX, -INT64_MAX, -65535},
     {1, 1, 1, 1},
     true,
     POWER(47) - 1},
    {"products overflow", {INT64_MAX, INT64_MAX, 65536}, {INT64_MAX, -INT64_MAX, 7}, true, 7},
    {"partial sums overflow 128 bits",
     {INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN, POWER(32)},
     {INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX, 1 - POWER(32)},
     true,
     65536},
    {"INT64_MAX + 1", {INT64_MAX, 1}, {1, 1}, false, -POWER(47)},
    {"-INT64_MIN", {INT64_MIN}, {-1}, false, -POWER(47)},
    {"INT64_MIN - 1", {INT64_MIN, -1}, {1, 1}, false, -POWER(47)},
    {"2^64 and a little", {POWER(32), 65536}, {POWER(32), 3}, false, 3},
    {"2^128",
     {INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN},
     {INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN},
     false,
     0},
};

/* Wrapped, so that a call on a GPU brings it there. */
static sb_tensor *new_zeros(sb_dtype dtype, int64_t rows, int64_t columns) {
    void *data = calloc((size_t)(rows * columns), sb_dtype_size(dtype));
    sb_tensor *zeros;
    OK(sb_tensor_wrap(&zeros, dtype, SHAPE(rows, columns), NULL, data, free, data));
    return zeros;
}

static sb_status fixed_matmul(sb_context *context, sb_tensor **out, const sb_tensor *a,
                              const sb_tensor *b) {
    return sbi_op_call(sbi_op_find("fixed_matmul"), context, out, (const sb_tensor *[]){a, b},
                       (const double[]){0, 0, 0});
}

/* The edge is the last element of a product that is otherwise 0, with its terms spread along K. */
static void check_edge(const struct edge *edge, int64_t m, int64_t k, int64_t n) {
    note("%s, with K = %d", edge->name, (int)k);
    sb_tensor *inputs[SBI_MAX_INPUTS] = {new_zeros(SB_INT64, m, k), new_zeros(SB_INT64, k, n)};
    int64_t *a = sb_tensor_data(inputs[0]), *b = sb_tensor_data(inputs[1]);
    for (int64_t i = 0; i < TERMS; i++) {
        const int64_t at = i * (k - 1) / (TERMS - 1);
        a[(m - 1) * k + at] = edge->a[i];
        b[at * n + n - 1] = edge->b[i];
    }
    const double checked[3] = {0, 0, 1}, wrapping[3] = {0, 1, 1};
    oracle_array expected;
    oracle_fixed_matmul(&expected, (const sb_tensor *const *)inputs,
                        edge->fits ? checked : wrapping);
    CHECK(expected.data && ((int64_t *)expected.data)[m * n - 1] == edge->result,
          "the oracle is wrong");
    free(expected.data);

    sbi_random random = sbi_random_seeded(1);
    CHECK(check_op(&random, "fixed_matmul", inputs, checked, PLAIN, 0) == edge->fits,
          "the oracle is wrong about overflow");
    check_op(&random, "fixed_matmul", inputs, wrapping, PLAIN, 0);
    if (!edge->fits) {
        const sb_fixed_options options = {.size = sizeof options, .relu = true, .encoded = true};
        sb_tensor *out = NULL;
        FAILS(sb_fixed_matmul(NULL, &out, inputs[0], inputs[1], &options), SB_ERROR_OVERFLOW,
              "int64");
        CHECK(!out, "a failed call gave a tensor");
    }
    sbi_case_release(inputs);
}

/* Sums on either side of 2^53 and of 2^63. A last term puts each at a halfway point or one below,
 * where the least error shows in the result. */
static void check_brink(sbi_random *random, int bits, int64_t k) {
    note("%d terms of %d bits", (int)k, bits);
    const int64_t n = 18;
    sb_tensor *inputs[SBI_MAX_INPUTS] = {new_zeros(SB_INT64, 1, k + 1),
                                         new_zeros(SB_INT64, k + 1, n)};
    int64_t *a = sb_tensor_data(inputs[0]), *b = sb_tensor_data(inputs[1]), *last = b + k * n;
    a[k] = 1;
    for (int64_t j = 0; j < n; j++) {
        last[j] = 32768 - j % 2;
    }
    for (int64_t i = 0; i < k; i++) {
        a[i] = POWER(bits) - 1 - 2 * random_below(random, 500);
        for (int64_t j = 0; j < n; j++) {
            b[i * n + j] = POWER(bits) - random_below(random, 1000);
            last[j] = (last[j] - a[i] * b[i * n + j]) & 65535;
        }
    }
    check_op(random, "fixed_matmul", inputs, (const double[]){0, 0, 1}, PLAIN, 0);
    sbi_case_release(inputs);
}

/* x times y in Q16.16; the result stays 99 if the call fails. */
static sb_status multiply(sb_context *context, double x, double y, int64_t *result) {
    sb_tensor *a, *b, *out;
    *result = 99;
    OK(sb_tensor_wrap(&a, SB_FLOAT64, SHAPE(1, 1), NULL, &x, NULL, NULL));
    OK(sb_tensor_wrap(&b, SB_FLOAT64, SHAPE(1, 1), NULL, &y, NULL, NULL));
    OK(sb_tensor_wrap(&out, SB_INT64, SHAPE(1, 1), NULL, result, NULL, NULL));
    const sb_status status = fixed_matmul(context, &out, a, b);
    CHECK(status == SB_OK || *result == 99, "a failed call wrote to out");
    sb_tensor_release(a);
    sb_tensor_release(b);
    sb_tensor_release(out);
    return status;
}

static void check_encoding(sb_context *context) {
    int64_t result;
    OK(multiply(context, -0x1.fffffffp-16, 1, &result));
    CHECK(result == -1, "float64 input was narrowed, or not truncated toward zero");
    OK(multiply(context, -0x1p47, 0x1p-16, &result));
    CHECK(result == -POWER(47), "the least value that has an encoding is wrong");
    FAILS(multiply(context, 0x1p47, 0, &result), SB_ERROR_OVERFLOW, "a holds a value of magnitude");
    FAILS(multiply(context, 0, -1e300, &result), SB_ERROR_OVERFLOW, "b holds a value of magnitude");
    FAILS(multiply(context, NAN, 0, &result), SB_ERROR_VALUE, "a holds NaN");
    FAILS(multiply(context, 0, -INFINITY, &result), SB_ERROR_VALUE, "b holds infinity");
}

/* The scan for bad values is vectorised, so each position is tried. */
static void check_every_position(sb_context *context) {
    float values[3 * 37] = {0};
    sb_tensor *a, *b = new_zeros(SB_FLOAT32, 37, 1), *out = NULL;
    OK(sb_tensor_wrap(&a, SB_FLOAT32, SHAPE(3, 37), NULL, values, NULL, NULL));
    for (size_t i = 0; i < SBI_COUNT(values); i++) {
        values[i] = i % 2 ? NAN : -NAN;
        FAILS(fixed_matmul(context, &out, a, b), SB_ERROR_VALUE, "a holds NaN");
        values[i] = i % 2 ? INFINITY : -INFINITY;
        FAILS(fixed_matmul(context, &out, a, b), SB_ERROR_VALUE, "a holds infinity");
        values[i] = 0;
    }
    sb_tensor_release(a);
    sb_tensor_release(b);
}

static void check_bound(void) {
    float x[2] = {3, -16384}, y[2] = {32768, 5};
    sb_tensor *a, *b;
    OK(sb_tensor_wrap(&a, SB_FLOAT32, SHAPE(1, 2), NULL, x, NULL, NULL));
    OK(sb_tensor_wrap(&b, SB_FLOAT32, SHAPE(2, 1), NULL, y, NULL, NULL));
    sb_fixed_bound found = {.size = sizeof found};
    OK(sb_fixed_check(NULL, &found, a, b));
    CHECK(found.max_a == 16384 && found.max_b == 32768 && found.bound == 0x1p62 && found.safe,
          "the bound is %a", found.bound);
    y[0] = 32769;
    OK(sb_fixed_check(NULL, &found, a, b));
    CHECK(!found.safe, "a bound of %a is not safe", found.bound);
    x[0] = NAN;
    OK(sb_fixed_check(NULL, &found, a, b));
    CHECK(isnan(found.max_a) && !found.safe, "NaN is not safe");
    sb_tensor_release(a);
    sb_tensor_release(b);
}

int main(void) {
    for (size_t i = 0; i < SBI_COUNT(edges); i++) {
        check_edge(&edges[i], 1, TERMS, 1);
        check_edge(&edges[i], 7, 600, 17);
        if (!is_brief()) {
            check_edge(&edges[i], 130, 260, 130);
        }
    }
    sbi_random random = sbi_random_seeded(2);
    for (int bits = 20; bits <= 31; bits++) {
        for (int64_t k = 1; k <= 4096; k *= 4) {
            check_brink(&random, bits, k);
        }
    }
    sb_context *context = new_context(1);
    for (int isa = 0; select_isa(context, isa) && select_isa(NULL, isa); isa++) {
        check_encoding(context);
        check_every_position(context);
        check_bound();
    }
    sb_context_destroy(context);
    return 0;
}
