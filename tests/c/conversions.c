/* Inputs of other types are rounded to float32 once, to nearest even. */
#include <inttypes.h>

#include "support/support.h"

/* x times 1. Like every product, it turns -0 into +0 and NaN into the one NaN. */
static void check_known(sb_dtype dtype, uint64_t bits, uint32_t expected) {
    const float one = 1;
    sb_tensor *x, *y, *product = NULL;
    OK(sb_tensor_create(NULL, &x, dtype, SHAPE(1), &bits));
    OK(sb_tensor_create(NULL, &y, SB_FLOAT32, SHAPE(1), &one));
    note("%s with bits %" PRIx64, sb_dtype_name(dtype), bits);
    const oracle_array wanted = {.dtype = SB_FLOAT32, .count = 1, .data = &expected};
    OK(sb_matmul(NULL, &product, x, y));
    check_equal(product, &wanted);
    check_product(NULL, y, x, &wanted);
    sb_tensor_release(x);
    sb_tensor_release(y);
    sb_tensor_release(product);
}

static void check_known_values(void) {
    check_known(SB_FLOAT16, 0x0001, 0x33800000);
    check_known(SB_FLOAT16, 0x83ff, 0xb87fc000);
    check_known(SB_FLOAT16, 0x7bff, 0x477fe000);
    check_known(SB_FLOAT16, 0xfc00, 0xff800000);
    check_known(SB_FLOAT16, 0xfc01, 0x7fc00000);
    check_known(SB_BFLOAT16, 0x0001, 0x00010000);
    check_known(SB_BOOL, 2, 0x3f800000);
    check_known(SB_INT32, 0x1000001, 0x4b800000); /* ties go to even, both ways */
    check_known(SB_INT32, 0x1000003, 0x4b800002);
    check_known(SB_UINT32, UINT32_MAX, 0x4f800000);
    check_known(SB_INT64, 0x4000004000000001, 0x5e800001); /* through float64, these become ties */
    check_known(SB_UINT64, 0x8000008000000001, 0x5f000001);
    check_known(SB_INT64, (uint64_t)INT64_MIN, 0xdf000000);
    check_known(SB_UINT64, UINT64_MAX, 0x5f800000);
    check_known(SB_FLOAT64, 0x3ff0000010000000, 0x3f800000);
    check_known(SB_FLOAT64, 0x3ff0000010000001, 0x3f800001);
    check_known(SB_FLOAT64, 0x47efffffefffffff, 0x7f7fffff);
    check_known(SB_FLOAT64, 0x47effffff0000000, 0x7f800000);
    check_known(SB_FLOAT64, 0x3690000000000000, 0); /* half of the least subnormal */
    check_known(SB_FLOAT64, 0x3690000000000001, 1);
    check_known(SB_FLOAT64, 0xfff0000000000001, 0x7fc00000);
}

static uint64_t counting(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)values;
    (void)random;
    return (uint64_t)index;
}

static void check_column(const char *op, sbi_values values, int64_t count, arrangement how) {
    static const sbi_values ones = {sbi_fill_flags, .period = 1};
    const double no_options[3] = {0};
    sbi_random random = sbi_random_seeded(values.dtype);
    note("%s of %s", op, sb_dtype_name(values.dtype));
    sb_tensor *inputs[SBI_MAX_INPUTS] = {new_input(&random, &values, how, SHAPE(count, 1))};
    inputs[1] = new_input(&random, &ones, PLAIN, SHAPE(1, 1));
    CHECK(check_op(&random, op, inputs, no_options, PLAIN, 0), "it overflows");
    sbi_case_release(inputs);
}

int main(void) {
    check_known_values();
    for (sb_dtype dtype = 0; sb_dtype_size(dtype); dtype++) {
        const size_t size = sb_dtype_size(dtype);
        const bool is_float = sbi_dtype_is_float(dtype);
        if (size <= 2) { /* every value */
            check_column("matmul", (sbi_values){counting, .dtype = dtype}, 1 << 8 * size, PLAIN);
        } else {
            const sbi_values floats = {sbi_fill_nans, dtype, .low = -160,
                                       .high = size == 8 ? 130 : 127, .period = 50};
            const sbi_values integers = {sbi_fill_wide_integers, dtype, .low = 0, .high = 63};
            check_column("matmul", is_float ? floats : integers, 5000, ANY_STRIDES);
        }
        const sbi_values floats = {sbi_fill_floats, dtype, .low = -26, .high = 15};
        const sbi_values integers = {sbi_fill_integers, dtype, .low = 0, .high = INT32_MAX};
        check_column("fixed_matmul", is_float ? floats : integers, 1000, ANY_STRIDES);
    }
    return 0;
}
