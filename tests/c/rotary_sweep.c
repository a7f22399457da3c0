/* Rotary embedding and its gradient against the oracle: random shapes, layouts and options. */
#include <stdlib.h>

#include "support/support.h"

static sbi_random stream;

static int64_t below(int64_t limit) {
    return random_below(&stream, limit);
}

static arrangement any_arrangement(void) {
    return (arrangement)below(3);
}

static sb_tensor *new_positions(int ndim, const int64_t *shape) {
    static const sbi_values kinds[] = {{sbi_fill_integers, SB_INT64, 0, -50, 300000},
                                       {sbi_fill_integers, SB_UINT8, 0, 0, 255},
                                       {sbi_fill_wide_integers, SB_INT64, 0, 20, 63}};
    const int own = 1 + (int)below(ndim - 1);
    int64_t sizes[SB_MAX_DIMS];
    for (int axis = 0; axis < own; axis++) {
        sizes[axis] = below(4) ? shape[axis == own - 1 ? ndim - 2 : axis] : 1;
    }
    return new_input(&stream, &kinds[below(3)], any_arrangement(), own, sizes);
}

static void check_random(int ndim, const int64_t *shape) {
    static const sbi_values kinds[] = {{sbi_fill_floats, SB_FLOAT32, 0, -4, 1},
                                       {sbi_fill_nans, SB_FLOAT32, 30, -150, 2},
                                       {sbi_fill_infinities, SB_FLOAT32, 30, 100, 127},
                                       {sbi_fill_floats, SB_BFLOAT16, 0, -4, 1}};
    const int64_t dim = shape[ndim - 1];
    const int64_t turned = dim % 2 || (dim > 0 && below(2)) ? 2 + 2 * below(dim / 2) : 0;
    sb_tensor *inputs[SBI_MAX_INPUTS] = {
        new_input(&stream, &kinds[below(4)], any_arrangement(), ndim, shape),
        below(2) ? new_positions(ndim, shape) : NULL,
        below(3) ? NULL
                 : new_input(&stream, &ordinary, any_arrangement(), 1,
                             &(int64_t){(turned ? turned : dim) / 2})};
    const double params[] = {(double)(below(2) ? 0 : below(5000) - 9), (double)turned,
                             (double[]){0, 5e5, 1, 0.5}[below(4)], (double)below(2)};
    note("%s, offset %g, rotary_dim %g, base %g, interleaved %g", sbi_shape_text(ndim, shape).text,
         params[0], params[1], params[2], params[3]);
    const int64_t work = 200 * sb_tensor_count(inputs[0]);
    check_op(&stream, "rotary", inputs, params, any_arrangement(), work);
    check_gradients(&stream, "rotary", inputs, params, 1, any_arrangement(), work);
    for (int i = 0; i < 3; i++) {
        sb_tensor_release(inputs[i]);
    }
}

static void in_place(void) {
    const double params[] = {3, 20, 0, 0};
    sb_tensor *inputs[3] = {new_input(&stream, &ordinary, PLAIN, SHAPE(3, 5, 24))}, *x = NULL;
    oracle_array expected;
    oracle_find("rotary")(&expected, (sbi_tensors)inputs, params);
    OK(sb_copy(NULL, &x, inputs[0]));
    OK(sb_rotary(NULL, &x, x,
                 &(sb_rotary_options){sizeof(sb_rotary_options), .offset = 3, .rotary_dim = 20}));
    check_equal(x, &expected);
    free(expected.data);
    sb_tensor_release(inputs[0]);
    sb_tensor_release(x);
}

static void bad_arguments(void) {
    sb_tensor *x, *line, *integers, *out = NULL;
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, SHAPE(2, 3, 8), NULL));
    OK(sb_tensor_create(NULL, &line, SB_FLOAT32, SHAPE(3), NULL));
    OK(sb_tensor_create(NULL, &integers, SB_INT32, SHAPE(3, 3), NULL));
    note("bad arguments");
    FAILS(sb_rotary(NULL, &out, NULL, NULL), SB_ERROR_VALUE, "x must not be NULL");
    FAILS(sb_rotary(NULL, &out, line, NULL), SB_ERROR_VALUE, "(..., time, dim)");
    FAILS(sb_rotary(NULL, &out, integers, NULL), SB_ERROR_VALUE, "rotary_dim is 3");
#define REFUSES(status, words, ...)                                                                \
    FAILS(sb_rotary(NULL, &out, x, &(sb_rotary_options){sizeof(sb_rotary_options), __VA_ARGS__}),  \
          status, words)
    REFUSES(SB_ERROR_VALUE, "rotary_dim is 10", .rotary_dim = 10);
    REFUSES(SB_ERROR_VALUE, "rotary_dim is -2", .rotary_dim = -2);
    REFUSES(SB_ERROR_VALUE, "base is -1", .base = -1);
    REFUSES(SB_ERROR_TYPE, "positions is float32", .positions = line);
    REFUSES(SB_ERROR_VALUE, "positions has shape (3, 3)", .positions = integers);
    REFUSES(SB_ERROR_VALUE, "there are 4 pairs", .inv_freq = line);
    OK(sb_tensor_set_requires_grad(line, true));
    REFUSES(SB_ERROR_VALUE, "inv_freq requires gradients", .inv_freq = line, .rotary_dim = 6);
    CHECK(!out, "a refused call gave a result");
    sb_tensor_release(x);
    sb_tensor_release(line);
    sb_tensor_release(integers);
}

int main(void) {
    stream = sbi_random_seeded(8);
    for (int i = 0; i < rounds(60); i++) {
        const int64_t dim = below(20) ? 2 + below(70) : 0;
        const int64_t shape[] = {1 + below(2), 1 + below(2), 1 + below(3), below(i % 8 ? 6 : 40),
                                 dim};
        const int ndim = 2 + (int)below(4);
        check_random(ndim, shape + 5 - ndim);
    }
    if (!is_brief()) {
        check_random(SHAPE(16, 1024, 64));
        check_random(SHAPE(2100, 1, 64));
    }
    if (!test_device()) {
        in_place();
    }
    bad_arguments();
    return 0;
}
