/* Making, viewing, reading and releasing tensors. */
#include "support/unit.h"

static const int32_t twelve[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

static sb_tensor *three_by_four(void) {
    sb_tensor *tensor;
    OK(sb_tensor_create(NULL, &tensor, SB_INT32, SHAPE(3, 4), twelve));
    return tensor;
}

/* Reads an int32 tensor, compares it and releases it. */
static void holds(sb_tensor *tensor, int count, const int64_t *expected) {
    int32_t values[12];
    OK(sb_tensor_read(NULL, tensor, values, (size_t)count * sizeof *values));
    for (int i = 0; i < count; i++) {
        assert_int_equal(values[i], expected[i]);
    }
    sb_tensor_release(tensor);
}

#define HOLDS(tensor, ...) holds(tensor, SHAPE(__VA_ARGS__))
#define STRIDES(...) ((const int64_t[]){__VA_ARGS__})

TEST(create_copies_or_zeroes) {
    sb_tensor *tensor = three_by_four();
    assert_int_equal(sb_tensor_dtype(tensor), SB_INT32);
    assert_int_equal(sb_tensor_ndim(tensor), 2);
    assert_int_equal(sb_tensor_count(tensor), 12);
    assert_memory_equal(sb_tensor_shape(tensor), STRIDES(3, 4), 2 * sizeof(int64_t));
    assert_memory_equal(sb_tensor_strides(tensor), STRIDES(4, 1), 2 * sizeof(int64_t));
    assert_string_equal(sb_tensor_device(tensor), "cpu");
    assert_ptr_not_equal(sb_tensor_data(tensor), twelve);
    HOLDS(tensor, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    OK(sb_tensor_create(NULL, &tensor, SB_INT32, SHAPE(3), NULL));
    HOLDS(tensor, 0, 0, 0);
    OK(sb_tensor_create(NULL, &tensor, SB_INT32, 0, NULL, twelve + 7));
    HOLDS(tensor, 7);
}

TEST(types_have_numpys_names_and_sizes) {
    char all[256] = "";
    for (sb_dtype dtype = 0; sb_dtype_name(dtype); dtype++) {
        const size_t used = strlen(all);
        snprintf(all + used, sizeof all - used, "%s %zu,", sb_dtype_name(dtype),
                 sb_dtype_size(dtype));
    }
    assert_string_equal(all, "float32 4,int64 8,int32 4,int8 1,uint8 1,bool 1,float16 2,"
                             "bfloat16 2,float64 8,int16 2,uint16 2,uint32 4,uint64 8,");
    assert_int_equal(sb_dtype_size((sb_dtype)-1), 0);
}

TEST(views_follow_their_strides) {
    sb_tensor *base = three_by_four(), *view, *inner;
    OK(sb_tensor_view(&view, base, SHAPE(4, 3), STRIDES(1, 4), 0));
    assert_ptr_equal(sb_tensor_data(view), sb_tensor_data(base));
    HOLDS(view, 0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11);
    OK(sb_tensor_view(&view, base, SHAPE(2, 2), STRIDES(-4, -2), 11));
    OK(sb_tensor_view(&inner, view, SHAPE(3), NULL, -11)); /* outside `view`, inside the storage */
    HOLDS(view, 11, 9, 7, 5);
    HOLDS(inner, 0, 1, 2);
    OK(sb_tensor_view(&view, base, SHAPE(2, 3), STRIDES(1, 0), 5));
    sb_tensor_release(base);
    HOLDS(view, 5, 5, 5, 6, 6, 6);
}

TEST(views_stay_inside_their_storage) {
    sb_tensor *base = three_by_four(), *view = base;
    FAILS(sb_tensor_view(&view, base, SHAPE(13), NULL, 0), SB_ERROR_VALUE, "outside");
    assert_null(view);
    FAILS(sb_tensor_view(&view, base, SHAPE(12), NULL, 1), SB_ERROR_VALUE, "outside");
    FAILS(sb_tensor_view(&view, base, SHAPE(1), NULL, -1), SB_ERROR_VALUE, "outside");
    FAILS(sb_tensor_view(&view, base, SHAPE(2), STRIDES(-1), 0), SB_ERROR_VALUE, "outside");
    FAILS(sb_tensor_view(&view, base, SHAPE(2), NULL, INT64_MAX), SB_ERROR_VALUE, "outside");
    FAILS(sb_tensor_view(&view, base, SHAPE(2), NULL, INT64_MIN), SB_ERROR_VALUE, "outside");
    FAILS(sb_tensor_view(&view, base, SHAPE(3), STRIDES(INT64_MIN), 0), SB_ERROR_VALUE, "2^56");
    FAILS(sb_tensor_view(&view, NULL, SHAPE(1), NULL, 0), SB_ERROR_VALUE, "base must not be NULL");
    FAILS(sb_tensor_view(NULL, base, SHAPE(1), NULL, 0), SB_ERROR_VALUE, "out must not be NULL");
    sb_tensor_release(base);

    OK(sb_tensor_wrap(&base, SB_INT32, SHAPE(0, 4), NULL, NULL, NULL, NULL));
    FAILS(sb_tensor_view(&view, base, SHAPE(1), NULL, 0), SB_ERROR_VALUE, "outside");
    OK(sb_tensor_view(&view, base, SHAPE(4, 0), NULL, 0));
    OK(sb_tensor_read(NULL, view, NULL, 0));
    sb_tensor_release(view);
    sb_tensor_release(base);
}

static void count_release(void *owner) {
    ++*(int *)owner;
}

TEST(the_release_callback_runs_once_after_the_last_view) {
    int releases = 0;
    int32_t data[2] = {5, 6};
    sb_tensor *base, *view;
    FAILS(sb_tensor_wrap(&base, SB_INT32, SHAPE(2), NULL, NULL, count_release, &releases),
          SB_ERROR_VALUE, "data must not be NULL");
    FAILS(
        sb_tensor_wrap(&base, SB_INT32, SHAPE(1), NULL, (char *)data + 2, count_release, &releases),
        SB_ERROR_VALUE, "not aligned for int32");
    OK(sb_tensor_wrap(&base, SB_INT32, SHAPE(2), NULL, data, count_release, &releases));
    assert_ptr_equal(sb_tensor_data(base), data);
    OK(sb_tensor_view(&view, base, SHAPE(1), NULL, 1));
    assert_ptr_equal(sb_tensor_retain(view), view);
    sb_tensor_release(base);
    sb_tensor_release(view);
    assert_int_equal(releases, 0);
    HOLDS(view, 6);
    assert_int_equal(releases, 1);
    assert_null(sb_tensor_retain(NULL));
    assert_null(sb_tensor_grad(NULL));
    assert_true(sb_tensor_is_leaf(NULL));
    sb_tensor_release(NULL);
}

TEST(bad_shapes_and_types_are_refused) {
    const int64_t ones[SB_MAX_DIMS + 1] = {1}, big = (int64_t)1 << 40;
    float x;
    sb_tensor *t;
    FAILS(sb_tensor_create(NULL, NULL, SB_INT8, SHAPE(1), NULL), SB_ERROR_VALUE, "out must not");
    FAILS(sb_tensor_create(NULL, &t, (sb_dtype)13, SHAPE(1), NULL), SB_ERROR_TYPE, "dtype is 13");
    FAILS(sb_tensor_create(NULL, &t, SB_INT8, -1, ones, NULL), SB_ERROR_VALUE, "not -1");
    FAILS(sb_tensor_create(NULL, &t, SB_INT8, 17, ones, NULL), SB_ERROR_VALUE, "not 17");
    FAILS(sb_tensor_create(NULL, &t, SB_INT8, 1, NULL, NULL), SB_ERROR_VALUE, "shape must not");
    FAILS(sb_tensor_create(NULL, &t, SB_INT8, SHAPE(2, -3), NULL), SB_ERROR_VALUE, "(2, -3)");
    FAILS(sb_tensor_create(NULL, &t, SB_INT8, SHAPE(big, big), NULL), SB_ERROR_VALUE, "too large");
    FAILS(sb_tensor_create(NULL, &t, SB_INT8, SHAPE(big, 0, big), NULL), SB_ERROR_VALUE,
          "too large");
    FAILS(sb_tensor_wrap(NULL, SB_FLOAT32, SHAPE(1), NULL, &x, NULL, NULL), SB_ERROR_VALUE,
          "out must not");
    FAILS(sb_tensor_wrap(&t, SB_FLOAT32, SHAPE(big), STRIDES(big), &x, NULL, NULL), SB_ERROR_VALUE,
          "reach further");
    assert_null(t);
}

TEST(reading_checks_its_buffer) {
    sb_tensor *tensor = three_by_four();
    char buffer[SB_DIGEST_SIZE];
    FAILS(sb_tensor_read(NULL, tensor, buffer, 47), SB_ERROR_VALUE, "bytes is 47");
    FAILS(sb_tensor_read(NULL, tensor, buffer, 49), SB_ERROR_VALUE, "holds 48");
    FAILS(sb_tensor_read(NULL, tensor, NULL, 48), SB_ERROR_VALUE, "buffer must not be NULL");
    FAILS(sb_tensor_read(NULL, NULL, buffer, 48), SB_ERROR_VALUE, "tensor must not be NULL");
    FAILS(sb_digest(NULL, NULL, buffer), SB_ERROR_VALUE, "tensor must not be NULL");
    FAILS(sb_digest(NULL, tensor, NULL), SB_ERROR_VALUE, "digest must not be NULL");
    sb_tensor_release(tensor);
}

static void check_digest(sb_tensor *tensor, const char *expected) {
    char digest[SB_DIGEST_SIZE];
    OK(sb_digest(NULL, tensor, digest));
    assert_string_equal(digest, expected);
    sb_tensor_release(tensor);
}

/* NIST's examples: "", "abc" and a million times "a". */
TEST(a_digest_is_the_sha256_of_the_elements) {
    char text[] = "c-b-a";
    sb_tensor *t;
    OK(sb_tensor_wrap(&t, SB_UINT8, SHAPE(0), NULL, NULL, NULL, NULL));
    check_digest(t, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    OK(sb_tensor_wrap(&t, SB_UINT8, SHAPE(3), STRIDES(-2), text + 4, NULL, NULL));
    check_digest(t, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    OK(sb_tensor_wrap(&t, SB_UINT8, SHAPE(1000, 1000), STRIDES(0, 0), text + 4, NULL, NULL));
    check_digest(t, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

/* Random bits, so signalling NaNs are among them; some span several pieces of the hash. */
TEST(reading_and_hashing_keep_the_bits_at_any_strides) {
    sbi_random random = sbi_random_seeded(1);
    for (int round = 0; round < 130; round++) {
        const sbi_values values = {sbi_fill_wide_integers, (sb_dtype)(round % 13), .low = 63,
                                   .high = 63};
        const int64_t shape[4] = {1 + round % 3, round % 50 ? 5 : 2001, 1 + round % 7, 37};
        sb_tensor *strided = new_input(&random, &values, ANY_STRIDES, 1 + round % 4, shape), *plain;
        oracle_array copy = oracle_array_new(values.dtype, 1 + round % 4, shape);
        OK(sb_tensor_read(NULL, strided, copy.data,
                          (size_t)copy.count * sb_dtype_size(copy.dtype)));
        check_equal(strided, &copy);
        OK(sb_tensor_wrap(&plain, copy.dtype, copy.ndim, shape, NULL, copy.data, free, copy.data));
        char digest[SB_DIGEST_SIZE];
        OK(sb_digest(NULL, plain, digest));
        check_digest(strided, digest);
        sb_tensor_release(plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(create_copies_or_zeroes),
        cmocka_unit_test(types_have_numpys_names_and_sizes),
        cmocka_unit_test(views_follow_their_strides),
        cmocka_unit_test(views_stay_inside_their_storage),
        cmocka_unit_test(the_release_callback_runs_once_after_the_last_view),
        cmocka_unit_test(bad_shapes_and_types_are_refused),
        cmocka_unit_test(reading_checks_its_buffer),
        cmocka_unit_test(a_digest_is_the_sha256_of_the_elements),
        cmocka_unit_test(reading_and_hashing_keep_the_bits_at_any_strides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
