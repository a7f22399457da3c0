/* What operations refuse, and outputs that overlap their inputs. */
#include "support/unit.h"

static sb_tensor *made[16];
static size_t made_count;

/* Zeros, released after the test. */
static sb_tensor *zeros(sb_dtype dtype, int ndim, const int64_t *shape) {
    CHECK(made_count < SBI_COUNT(made), "too many tensors");
    OK(sb_tensor_create(NULL, &made[made_count], dtype, ndim, shape, NULL));
    return made[made_count++];
}

static int release_made(void **state) {
    (void)state;
    while (made_count > 0) {
        sb_tensor_release(made[--made_count]);
    }
    return 0;
}

#define FLOATS(...) zeros(SB_FLOAT32, SHAPE(__VA_ARGS__))

TEST(matmul_checks_its_inputs) {
    sb_tensor *a = FLOATS(2, 3), *b = FLOATS(3, 4), *scalar = zeros(SB_FLOAT32, 0, NULL),
              *out = NULL;
    FAILS(sb_matmul(NULL, NULL, a, b), SB_ERROR_VALUE, "out must not be NULL");
    FAILS(sb_matmul(NULL, &out, NULL, b), SB_ERROR_VALUE, "a must not be NULL");
    FAILS(sb_matmul(NULL, &out, a, NULL), SB_ERROR_VALUE, "b must not be NULL");
    FAILS(sb_matmul(NULL, &out, scalar, b), SB_ERROR_VALUE, "a is a scalar");
    FAILS(sb_matmul(NULL, &out, a, scalar), SB_ERROR_VALUE, "b is a scalar");
    FAILS(sb_matmul(NULL, &out, b, a), SB_ERROR_VALUE, "shapes (3, 4) and (2, 3) do not match");
    FAILS(sb_matmul(NULL, &out, a, FLOATS(2)), SB_ERROR_VALUE, "a has 3 columns, but b has 2 rows");
    FAILS(sb_matmul(NULL, &out, FLOATS(2, 1, 3), FLOATS(5, 3, 1)), SB_ERROR_VALUE,
          "batch sizes 2 and 5");
    FAILS(sb_matmul(NULL, &out, FLOATS((int64_t)1 << 40, 0), FLOATS(0, (int64_t)1 << 40)),
          SB_ERROR_VALUE, "too large");
    assert_null(out);
}

TEST(matmul_checks_its_output) {
    sb_tensor *a = FLOATS(2, 3), *b = FLOATS(3, 4), *out = zeros(SB_FLOAT64, SHAPE(2, 4));
    FAILS(sb_matmul(NULL, &out, a, b), SB_ERROR_TYPE, "out is float64, but the result is float32");
    out = FLOATS(4, 2);
    FAILS(sb_matmul(NULL, &out, a, b), SB_ERROR_VALUE,
          "out has shape (4, 2), but the result has shape (2, 4)");
    out = FLOATS(1, 2, 4);
    FAILS(sb_matmul(NULL, &out, a, b), SB_ERROR_VALUE, "out has shape (1, 2, 4)");
    const int64_t repeating[][2] = {{0, 1}, {4, 0}, {3, 1}, {1, 1}, {2, -1}};
    for (size_t i = 0; i < SBI_COUNT(repeating); i++) {
        OK(sb_tensor_view(&out, FLOATS(16), SHAPE(2, 4), repeating[i], 4));
        FAILS(sb_matmul(NULL, &out, a, b), SB_ERROR_VALUE, "its elements may overlap");
        sb_tensor_release(out);
    }
}

TEST(gemm_checks_its_addend) {
    const sb_tensor *inputs[3] = {FLOATS(2, 3), FLOATS(3, 4), FLOATS(2, 3)};
    sb_tensor *out = NULL;
    FAILS(sbi_op_call(sbi_op_find("gemm"), NULL, &out, inputs, (double[]){1, 1}), SB_ERROR_VALUE,
          "c has shape (2, 3)");
    assert_null(out);
    assert_null(sbi_op_find("gem"));
}

TEST(packing_checks_its_arguments) {
    sb_tensor *a = FLOATS(2, 3), *b = FLOATS(3, 4), *out = NULL;
    sb_packed *packed;
    FAILS(sb_pack(NULL, NULL, b), SB_ERROR_VALUE, "out must not be NULL");
    FAILS(sb_pack(NULL, &packed, NULL), SB_ERROR_VALUE, "b must not be NULL");
    FAILS(sb_pack(NULL, &packed, FLOATS(3)), SB_ERROR_VALUE, "must have two axes");
    assert_null(packed);
    sb_packed_destroy(NULL);

    sb_context *context = new_context(1);
    select_isa(context, 0);
    OK(sb_pack(context, &packed, b));
    FAILS(sb_matmul_packed(context, &out, NULL, packed), SB_ERROR_VALUE, "a must not be NULL");
    FAILS(sb_matmul_packed(context, &out, a, NULL), SB_ERROR_VALUE, "b must not be NULL");
    FAILS(sb_matmul_packed(context, &out, b, packed), SB_ERROR_VALUE, "(3, 4) and (3, 4)");
    if (select_isa(context, 1)) {
        FAILS(sb_matmul_packed(context, &out, a, packed), SB_ERROR_VALUE, "packed for portable");
    }
    sb_context_destroy(context);
    sb_packed_destroy(packed);
}

TEST(fixed_point_checks_its_arguments) {
    sb_tensor *a = FLOATS(2, 3), *b = FLOATS(3, 4), *out = NULL;
    const sb_fixed_options encoded = {.size = sizeof encoded, .encoded = true};
    FAILS(sb_fixed_matmul(NULL, NULL, a, b, NULL), SB_ERROR_VALUE, "out must not be NULL");
    FAILS(sb_fixed_matmul(NULL, &out, NULL, b, NULL), SB_ERROR_VALUE, "a must not be NULL");
    FAILS(sb_fixed_matmul(NULL, &out, a, NULL, NULL), SB_ERROR_VALUE, "b must not be NULL");
    FAILS(sb_fixed_matmul(NULL, &out, a, FLOATS(3), NULL), SB_ERROR_VALUE, "two axes");
    FAILS(sb_fixed_matmul(NULL, &out, a, a, NULL), SB_ERROR_VALUE, "(2, 3) and (2, 3) do not");
    FAILS(sb_fixed_matmul(NULL, &out, a, b, &encoded), SB_ERROR_TYPE, "must be integers");
    FAILS(sb_fixed_decode(NULL, &out, a), SB_ERROR_TYPE, "x is float32");
    FAILS(sb_fixed_decode(NULL, &out, NULL), SB_ERROR_VALUE, "x must not be NULL");
    sb_tensor *huge = zeros(SB_UINT64, SHAPE(1, 1));
    *(uint64_t *)sb_tensor_data(huge) = (uint64_t)1 << 63;
    FAILS(sb_fixed_matmul(NULL, &out, huge, huge, &encoded), SB_ERROR_OVERFLOW,
          "does not fit int64");
    out = FLOATS(2, 4);
    FAILS(sb_fixed_matmul(NULL, &out, a, b, NULL), SB_ERROR_TYPE, "the result is int64");

    double range;
    FAILS(sb_fixed_safe_range(0, &range), SB_ERROR_VALUE, "K is 0");
    FAILS(sb_fixed_safe_range(1, NULL), SB_ERROR_VALUE, "range must not be NULL");
    sb_fixed_bound bound = {0};
    FAILS(sb_fixed_check(NULL, &bound, a, b), SB_ERROR_VALUE, "size field is 0");
    FAILS(sb_fixed_check(NULL, NULL, a, b), SB_ERROR_VALUE, "out must not be NULL");
}

TEST(options_may_grow) {
    sb_tensor *a = FLOATS(1, 1), *out = zeros(SB_INT64, SHAPE(1, 1));
    struct {
        sb_fixed_options known;
        int64_t added;
    } later = {0};
    FAILS(sb_fixed_matmul(NULL, &out, a, a, &later.known), SB_ERROR_VALUE, "size field is 0");
    later.known.size = sizeof later;
    OK(sb_fixed_matmul(NULL, &out, a, a, &later.known));
    later.added = 1;
    FAILS(sb_fixed_matmul(NULL, &out, a, a, &later.known), SB_ERROR_UNSUPPORTED, "later version");
}

/* The input is a square in the middle of some storage, and `out` is another, `shift` away. */
static void check_overlap(const char *name, sb_dtype dtype, int64_t n, int64_t shift,
                          bool transposed) {
    note("%s of size %d, with out %d elements on", name, (int)n, (int)shift);
    sbi_random random = sbi_random_seeded(1);
    const sbi_values integers = {sbi_fill_wide_integers, SB_INT64, .low = 0, .high = 20};
    sb_tensor *source =
        new_input(&random, dtype == SB_INT64 ? &integers : &ordinary, PLAIN, SHAPE(3 * n * n));
    sb_tensor *storage, *x, *out;
    OK(sb_tensor_create(NULL, &storage, dtype, SHAPE(3 * n * n), sb_tensor_data(source)));
    OK(sb_tensor_view(&x, storage, SHAPE(n, n), NULL, n * n));
    OK(sb_tensor_view(&out, x, SHAPE(n, n), transposed ? (int64_t[]){1, n} : NULL, shift));
    const sb_tensor *inputs[3] = {x, x, x};
    const double params[3] = {2, 3, 1};
    oracle_array expected;
    assert_true(oracle_find(name)(&expected, inputs, params));
    const sb_tensor *given = out;
    OK(sbi_op_call(sbi_op_find(name), NULL, &out, inputs, params));
    assert_ptr_equal(out, given);
    check_equal(out, &expected);
    free(expected.data);
    sb_tensor_release(source);
    sb_tensor_release(storage);
    sb_tensor_release(x);
    sb_tensor_release(out);
}

TEST(out_may_overlap_the_inputs) {
    const int64_t n = 70, shifts[] = {0, 1, -n, n * n - 1, 1 - n * n, n * n};
    for (size_t i = 0; i < 2 * SBI_COUNT(shifts); i++) {
        check_overlap("matmul", SB_FLOAT32, n, shifts[i / 2], i % 2);
        check_overlap("matmul_packed", SB_FLOAT32, n, shifts[i / 2], i % 2);
        check_overlap("gemm", SB_FLOAT32, n, shifts[i / 2], i % 2);
        check_overlap("fixed_matmul", SB_INT64, n, shifts[i / 2], i % 2);
    }
    check_overlap("matmul", SB_FLOAT32, 260, 0, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(matmul_checks_its_inputs, release_made),
        cmocka_unit_test_teardown(matmul_checks_its_output, release_made),
        cmocka_unit_test_teardown(gemm_checks_its_addend, release_made),
        cmocka_unit_test_teardown(packing_checks_its_arguments, release_made),
        cmocka_unit_test_teardown(fixed_point_checks_its_arguments, release_made),
        cmocka_unit_test_teardown(options_may_grow, release_made),
        cmocka_unit_test_teardown(out_may_overlap_the_inputs, release_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
