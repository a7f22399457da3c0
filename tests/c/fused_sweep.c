/* Packed products, convolutions and their epilogues against the oracle's separate operations. */
#include <inttypes.h>
#include <stdlib.h>

#include "ops/fused.h"
#include "support/support.h"

static const sbi_values special = {sbi_fill_nans, SB_FLOAT32, .period = 900, .low = -4, .high = 2};
static const sbi_values halves = {sbi_fill_floats, SB_FLOAT16, .low = -26, .high = 2};
static const sbi_values odd_halves = {sbi_fill_infinities, SB_FLOAT16, .period = 900, .high = 2};
static const sbi_values brains = {sbi_fill_nans, SB_BFLOAT16, .period = 2000, .low = -9, .high = 2};

static int64_t between(sbi_random *random, int64_t low, int64_t high) {
    return low + random_below(random, high - low + 1);
}

static const sbi_values *any_weights(sbi_random *random) {
    const sbi_values *kinds[] = {&ordinary, &ordinary, &special, &halves, &odd_halves, &brains};
    return kinds[random_below(random, SBI_COUNT(kinds))];
}

static arrangement mostly_plain(sbi_random *random) {
    return random_below(random, 4) ? PLAIN : (arrangement)between(random, TRANSPOSED, ANY_STRIDES);
}

/* A tensor of the result's shape, a scalar, one row or one column. */
static sb_tensor *new_operand(sbi_random *random, int ndim, const int64_t *shape) {
    const int64_t kind = random_below(random, 6);
    int64_t own[4];
    for (int i = 0; i < ndim; i++) {
        own[i] = kind == 0 || kind == 1 + (i == ndim - 1) ? 1 : shape[i];
    }
    return new_input(random, random_below(random, 8) ? &special : &halves, mostly_plain(random),
                     ndim, own);
}

static double add_epilogue(sbi_random *random, sb_tensor **inputs, int ndim, const int64_t *shape) {
    if (random_below(random, 4)) {
        inputs[2] = new_input(random, &ordinary, mostly_plain(random), 1, shape + ndim - 1);
    }
    inputs[3] = new_operand(random, ndim, shape);
    inputs[4] = new_operand(random, ndim, shape);
    return (double)random_below(random, 4);
}

/* Work is overstated, so that the slow portable path runs all but tiny shapes only once. */
static void check_fused(sbi_random *random, const sbi_values *weights, int64_t batch, int64_t m,
                        int64_t k, int64_t n) {
    sb_tensor *inputs[SBI_MAX_INPUTS] = {
        new_input(random, &ordinary, mostly_plain(random), SHAPE(batch, m, k))};
    inputs[1] = new_input(random, weights, (arrangement)random_below(random, 3), SHAPE(k, n));
    const double chain = add_epilogue(random, inputs, SHAPE(batch, m, n));
    note("%" PRId64 " of %" PRId64 "x%" PRId64 "x%" PRId64 ", %s, chain %g", batch, m, k, n,
         sb_dtype_name(sb_tensor_dtype(inputs[1])), chain);
    check_op(random, "matmul_fused", inputs, &chain, mostly_plain(random), 100 * m * k * n);
    sbi_case_release(inputs);
}

static void sweep_products(sbi_random *random) {
    for (int round = 0; round < rounds(160); round++) {
        const int64_t m = round % 4 == 0 ? 1 : between(random, 0, round % 4 == 1 ? 45 : 13);
        const int64_t k =
            random_below(random, 3) ? between(random, 0, 20) : between(random, 250, 530);
        check_fused(random, any_weights(random), between(random, 1, 1 + (round % 3 == 0)), m, k,
                    between(random, 0, m == 1 ? 330 : 70));
    }
    /* Several blocks of rows; k in several stretches; several pieces of one row; many tasks. */
    static const int64_t shapes[][3] = {
        {530, 40, 35}, {70, 3400, 18}, {1, 300, 2100}, {9, 70, 1100}};
    for (size_t i = 0; i < SBI_COUNT(shapes) * (is_brief() ? 1 : 2); i++) {
        const int64_t *s = shapes[i % SBI_COUNT(shapes)];
        check_fused(random, i < SBI_COUNT(shapes) ? &ordinary : &halves, 1, s[0], s[1], s[2]);
    }
    if (test_device()) { /* more 16-bit weights than a GPU widens at once */
        check_fused(random, &halves, 1, 17, 32768, 129);
    }
}

/* Every 16-bit pattern goes through each kernel that widens, and is fetched back by column. */
static uint64_t counting(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)values, (void)random;
    return (uint64_t)index;
}

static void check_every_weight(sbi_random *random, sb_dtype dtype) {
    const sbi_values every = {counting, dtype}, picks = {sbi_fill_integers, SB_INT64, .high = 255};
    for (int64_t m = 1; m <= (is_brief() ? 1 : 2); m++) {
        note("every %s, %" PRId64 " rows", sb_dtype_name(dtype), m);
        sb_tensor *inputs[SBI_MAX_INPUTS] = {new_input(random, &ordinary, PLAIN, SHAPE(m, 1)),
                                             new_input(random, &every, PLAIN, SHAPE(1, 65536))};
        check_op(random, "matmul_packed", inputs, NULL, PLAIN, INT32_MAX / 100);
        sbi_case_release(inputs);
    }
    sb_tensor *inputs[SBI_MAX_INPUTS] = {new_input(random, &every, TRANSPOSED, SHAPE(256, 256)),
                                         new_input(random, &picks, PLAIN, SHAPE(40))};
    check_op(random, "packed_columns", inputs, NULL, ANY_STRIDES, INT32_MAX / 100);
    sbi_case_release(inputs);
}

static void sweep_integers(sbi_random *random) {
    static const sbi_values kinds[] = {{sbi_fill_integers, SB_UINT8, .high = 255},
                                       {sbi_fill_integers, SB_INT8, .low = -128, .high = 127},
                                       {sbi_fill_wide_integers, SB_INT32, .high = 31},
                                       {sbi_fill_wide_integers, SB_INT64, .high = 62}};
    for (int round = 0; round < rounds(36); round++) {
        const double packed = round % 3 == 0;
        const int64_t m = between(random, 0, packed ? 40 : 7), n = between(random, 0, 40);
        const int64_t k = between(random, 0, round % 2 ? 600 : 9), types = round % 3 == 2 ? 4 : 2;
        const sbi_values *a = &kinds[random_below(random, types)],
                         *b = &kinds[random_below(random, types)];
        const int a_axes = (int)between(random, 1, 3),
                  b_axes = packed ? 2 : (int)between(random, 1, 3);
        const int64_t left[] = {2, m, k}, right[] = {2, k, n};
        note("integers, round %d", round);
        sb_tensor *inputs[SBI_MAX_INPUTS] = {
            new_input(random, a, mostly_plain(random), a_axes, left + 3 - a_axes)};
        inputs[1] = new_input(random, b, mostly_plain(random), b_axes, right + (b_axes < 3));
        if (round % 4) {
            inputs[2] = new_input(random, a, PLAIN, a_axes > 1 ? 2 : 0, (const int64_t[]){m, 1});
            inputs[3] = new_input(random, b, PLAIN, b_axes > 1, &n);
        }
        check_op(random, "matmul_integer", inputs, &packed, mostly_plain(random), 300 * m * k * n);
        sbi_case_release(inputs);
    }
}

typedef struct image {
    int64_t shape[4]; /* channels last */
    int64_t outputs, kernel[2];
    double params[13];
} image;

static image random_image(sbi_random *random, bool pooling) {
    image s = {{between(random, 0, 3), 0, 0, between(random, 1, pooling ? 70 : 12)}};
    for (int i = 0; i < 2; i++) {
        const int64_t dilation = random_below(random, 3) ? 1 : between(random, 2, 4);
        s.kernel[i] = between(random, 1, 3);
        const int64_t span = (s.kernel[i] - 1) * dilation + 1;
        const int64_t before = random_below(random, span), after = random_below(random, span);
        s.shape[1 + i] = sbi_max(1, span - before - after) + random_below(random, 7);
        s.params[i] = random_below(random, 2) ? 1 : (double)between(random, 1, 4);
        s.params[2 + i] = (double)dilation;
        s.params[4 + i] = (double)before;
        s.params[6 + i] = (double)after;
        s.params[8 + i] = pooling ? (double)s.kernel[i] : 1;
    }
    s.outputs = between(random, 0, 36);
    return s;
}

static void check_conv(sbi_random *random, image s, const sbi_values *weights) {
    const double *p = s.params;
    int64_t result[4] = {s.shape[0], 0, 0, s.outputs}, work = s.shape[0] * s.shape[3] * s.outputs;
    for (int i = 0; i < 2; i++) {
        const int64_t padded = s.shape[1 + i] + (int64_t)(p[4 + i] + p[6 + i]);
        result[1 + i] = (padded - (s.kernel[i] - 1) * (int64_t)p[2 + i] - 1) / (int64_t)p[i] + 1;
        work *= result[1 + i] * s.kernel[i];
    }
    sb_tensor *inputs[SBI_MAX_INPUTS] = {
        new_input(random, s.shape[3] < 4 ? &special : &ordinary, mostly_plain(random), 4, s.shape)};
    inputs[1] = new_input(random, weights, mostly_plain(random),
                          SHAPE(s.outputs, s.shape[3] / (int64_t)p[8], s.kernel[0], s.kernel[1]));
    s.params[9] = add_epilogue(random, inputs, 4, result);
    note("convolution of %s, %g groups, chain %g", sbi_shape_text(4, s.shape).text, p[8], p[9]);
    check_op(random, "conv2d_fused", inputs, p, mostly_plain(random), 100 * work);
    sbi_case_release(inputs);
}

static void sweep_images(sbi_random *random) {
    static const image routes[] = {
        {{2, 5, 7, 57}, 35, {3, 3}, {1, 1, 1, 1, 1, 1, 1, 1, 1}},   /* runs cut by blocks */
        {{1, 4, 5, 128}, 17, {3, 3}, {1, 1, 1, 1, 1, 1, 1, 1, 1}},  /* a run for each tap */
        {{2, 37, 41, 3}, 20, {5, 5}, {2, 2, 1, 1, 2, 2, 2, 2, 1}},  /* chunks of rows */
        {{1, 2, 600, 2}, 9, {1, 3}, {1, 1, 1, 100, 0, 0, 0, 0, 1}}, /* chunks of one row */
        {{3, 6, 7, 33}, 40, {1, 1}, {1, 1, 1, 1, 0, 0, 0, 0, 1}},   /* a plain product */
        {{2, 9, 8, 20}, 20, {3, 3}, {1, 1, 1, 1, 1, 1, 1, 1, 20}}}; /* depthwise */
    for (size_t i = 0; i < SBI_COUNT(routes); i++) {
        check_conv(random, routes[i], &ordinary);
    }
    check_conv(random, routes[0], &odd_halves); /* padding times an infinity is NaN */
    for (int round = 0; round < rounds(60); round++) {
        image s = random_image(random, false);
        s.params[8] = s.shape[3] % 3 == 0 && s.outputs % 3 == 0 ? 3 : 1;
        check_conv(random, s, any_weights(random));
        s = random_image(random, true);
        s.shape[1] += round == 0 ? 300 : 0; /* for the threads */
        for (int i = 10; i < 13; i++) {
            s.params[i] = (double)random_below(random, 2);
        }
        note("pooling, round %d", round);
        sb_tensor *inputs[SBI_MAX_INPUTS] = {new_input(random, &special, PLAIN, 4, s.shape)};
        check_op(random, "pool2d_channels_last", inputs, s.params, mostly_plain(random),
                 INT32_MAX / 100);
        sbi_case_release(inputs);
    }
}

/* The result is written over an operand: the very view, or one that is a row further on. */
static void check_overlap(sbi_random *random, int64_t shift) {
    const int64_t m = 9, k = 300, n = 37;
    sb_tensor *a = new_input(random, &ordinary, PLAIN, SHAPE(m, k));
    sb_tensor *b = new_input(random, &ordinary, PLAIN, SHAPE(k, n));
    sb_tensor *given = new_input(random, &ordinary, PLAIN, SHAPE(m + 1, n));
    sb_tensor *room = NULL, *u, *out;
    OK(sb_copy(NULL, &room, given));
    OK(sb_tensor_view(&u, room, SHAPE(m, n), NULL, 0));
    OK(sb_tensor_view(&out, room, SHAPE(m, n), NULL, shift * n));
    oracle_array expected;
    oracle_find("matmul_fused")(&expected, (const sb_tensor *const[]){a, b, NULL, u, NULL},
                                (const double[]){2});
    note("an operand %" PRId64 " rows from the result", shift);
    OK(sbi_op_call(sbi_op_find("matmul_fused"), NULL, &out,
                   (const sb_tensor *const[]){a, b, NULL, u, NULL}, (const double[]){2}));
    check_equal(out, &expected);
    free(expected.data);
    sbi_case_release((sb_tensor *[SBI_MAX_INPUTS]){a, b, given, room, u, out});
}

static void check_bad_arguments(sbi_random *random) {
    sb_tensor *a = new_input(random, &ordinary, PLAIN, SHAPE(3, 4)), *out = NULL;
    sb_packed *b;
    note("bad arguments");
    OK(sbi_packed_create(NULL, &b, SB_FLOAT16, 4, 5));
    FAILS(sbi_packed_write(NULL, b, 2, 0, a), SB_ERROR_VALUE, "does not fit a matrix of (4, 5)");
    FAILS(sbi_packed_write(NULL, b, 0, 0, a), SB_ERROR_TYPE, "but the matrix is float16");
    FAILS(sbi_packed_columns(NULL, &out, b, (const int64_t[]){5}, 1), SB_ERROR_VALUE, "index 5 is");
    sbi_epilogue e = {a};
    FAILS(sbi_matmul_fused(NULL, &out, a, b, &e), SB_ERROR_VALUE, "bias has shape (3, 4)");
    e = (sbi_epilogue){NULL, 1, {{SBI_MAP_add, 2, {{NULL, 0}, {a}}}}};
    FAILS(sbi_matmul_fused(NULL, &out, a, b, &e), SB_ERROR_VALUE, "can't be broadcast");
    e.steps[0].in[1] = (sbi_operand){NULL, 1};
    FAILS(sbi_matmul_fused(NULL, &out, a, b, &e), SB_ERROR_VALUE, "does not exist yet");
    FAILS(sbi_matmul_integer(NULL, &out, a, NULL, a, NULL), SB_ERROR_TYPE, "must be integers");
    CHECK(!out, "a failure left a result");
    sb_packed_destroy(b);
    sb_tensor_release(a);
}

int main(void) {
    sbi_random random = sbi_random_seeded(11);
    check_bad_arguments(&random);
    sweep_products(&random);
    check_every_weight(&random, SB_FLOAT16);
    check_every_weight(&random, SB_BFLOAT16);
    sweep_integers(&random);
    sweep_images(&random);
    check_overlap(&random, 0);
    check_overlap(&random, 1);
    return 0;
}
