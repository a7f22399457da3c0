/* Random draws, dropout and initialisers, against Random123's known answers and the oracle. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/draw_kernels.h"
#include "cpu/isa.h"
#include "cpu/kernels.h"
#include "philox.h"
#include "support/support.h"
#include "tensor/context.h"

/* Counter, key and result: the "philox4x32 10" lines of Random123's kat_vectors. */
static const uint32_t known[3][10] = {
    {0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
    {~0u, ~0u, ~0u, ~0u, ~0u, ~0u, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
    {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09, 0x94fdcceb,
     0x5001e420, 0x24126ea1}};

static uint64_t join(const uint32_t *halves) {
    return halves[0] | (uint64_t)halves[1] << 32;
}

/* No tensor is long enough to reach these counters, so this calls the kernel itself. */
static void known_answers(void) {
    sb_context *context = new_context(1);
    for (size_t i = 0; i < SBI_COUNT(known); i++) {
        const uint32_t *line = known[i];
        uint32_t x[4], words[SBI_DRAW_PIECE];
        memcpy(x, line, sizeof x);
        oracle_philox(x, line + 4);
        CHECK(memcmp(x, line + 6, sizeof x) == 0, "the oracle misses answer %zu", i);
        for (int isa = 0; select_isa(context, isa); isa++) {
            sbi_call call;
            OK(sbi_call_begin(&call, context));
            const uint64_t counter = join(line), counters = SBI_DRAW_PIECE / 4;
            sbi_cpu_kernels(&call.exec)
                ->draw->words(words, (sb_generator){join(line + 4), join(line + 2)},
                              counter / counters, SBI_DRAW_PIECE);
            CHECK(memcmp(words + counter % counters * 4, line + 6, sizeof x) == 0,
                  "instruction set %d misses answer %zu", isa, i);
        }
    }
    sb_context_destroy(context);
}

static double any_half(sbi_random *random) {
    return (double)(random_below(random, 1 << 16) << 16 | random_below(random, 1 << 16));
}

static void set_generator(sbi_random *random, double *params) {
    for (int i = 0; i < 4; i++) {
        params[i] = any_half(random);
    }
}

static int64_t count_of(int ndim, const int64_t *shape) {
    int64_t count = 1;
    for (int i = 0; i < ndim; i++) {
        count *= shape[i];
    }
    return count;
}

/* An operation whose parameters are a generator, `count` numbers and a shape. */
static void check_draw(sbi_random *random, const char *name, int count, const double *numbers,
                       arrangement how, int ndim, const int64_t *shape) {
    double params[SBI_MAX_PARAMS];
    set_generator(random, params);
    memcpy(params + 4, numbers, (size_t)count * sizeof *params);
    params[4 + count] = ndim;
    for (int i = 0; i < ndim; i++) {
        params[5 + count + i] = (double)shape[i];
    }
    note("%s of %s", name, sbi_shape_text(ndim, shape).text);
    const int64_t cost = strstr(name, "normal") ? 30 : 2;
    check_op(random, name, (sb_tensor *[]){NULL}, params, how, cost * count_of(ndim, shape));
}

static void check_dropout(sbi_random *random, const sbi_values *values, double p, arrangement how,
                          int ndim, const int64_t *shape) {
    double params[5] = {[4] = p};
    set_generator(random, params);
    note("dropout of %s, p = %g", sbi_shape_text(ndim, shape).text, p);
    sb_tensor *x = new_input(random, values, how, ndim, shape);
    check_op(random, "dropout", &x, params, how, count_of(ndim, shape));
    if (sbi_dtype_is_float(values->dtype)) {
        check_gradients(random, "dropout", &x, params, 1, how, count_of(ndim, shape));
    }
    sb_tensor_release(x);
}

static const sbi_values inputs[] = {
    {sbi_fill_floats, .low = -4, .high = 1},
    {sbi_fill_nans, .low = -150, .high = 127, .period = 300},
    {sbi_fill_infinities, SB_FLOAT16, 500, -4, 4},
    {sbi_fill_floats, SB_FLOAT64, .low = -2, .high = 30},
    {sbi_fill_integers, SB_INT8, .low = -3, .high = 3},
};

static void sweep(sbi_random *random, int round) {
    const int ndim = round % 4;
    int64_t shape[3];
    for (int i = 0; i < ndim; i++) {
        shape[i] = random_below(random, ndim == 1 ? 2100 : ndim == 2 ? 60 : 14);
    }
    const arrangement how = round / 4 % 2 ? ANY_STRIDES : PLAIN;
    const double a = (double)random_below(random, 2001) / 100 - 10, size = fabs(a) / 7;
    check_draw(random, "uniform", 2, (double[]){a, a + size * (round % 3)}, how, ndim, shape);
    check_draw(random, "normal", 2, (double[]){a, size}, how, ndim, shape);
    const double lower = any_half(random), upper = (double)random_below(random, 1 << 30);
    const double bounds[2][4] = {{lower, 0x80000000 + upper, any_half(random), upper},
                                 {0, 0, 1 + round, 0}};
    check_draw(random, "integers", 4, bounds[round % 3 == 0], how, ndim, shape);
    const sbi_values *values = &inputs[round % (int)SBI_COUNT(inputs)];
    check_dropout(random, values, (double)random_below(random, 11) / 10, how, ndim, shape);

    double params[5] = {[4] = (double)count_of(ndim, shape)};
    set_generator(random, params);
    check_op(random, "permutation", (sb_tensor *[]){NULL}, params, how, 0);
    if (ndim > 0 && shape[ndim - 1] > 0) {
        note("categorical of %s", sbi_shape_text(ndim, shape).text);
        sb_tensor *logits = new_input(random, values, how, ndim, shape);
        check_op(random, "categorical", &logits, params, how, 0);
        sb_tensor_release(logits);
    }
    if (ndim > 1) {
        const double numbers[] = {size, round / 8 % 2};
        check_draw(random, "init_xavier_uniform", 1, numbers, how, ndim, shape);
        check_draw(random, "init_xavier_normal", 1, numbers, how, ndim, shape);
        check_draw(random, "init_kaiming_uniform", 2, numbers, how, ndim, shape);
        check_draw(random, "init_kaiming_normal", 2, numbers, how, ndim, shape);
        shape[0] %= 12;
        check_draw(random, "init_orthogonal", 1, numbers, how, ndim, shape);
    }
}

static void large(sbi_random *random) {
    const int64_t side = is_brief() ? 200 : 1024;
    check_draw(random, "uniform", 2, (double[]){-1, 1}, PLAIN, SHAPE(side, side));
    check_draw(random, "normal", 2, (double[]){0, 1}, TRANSPOSED, SHAPE(side, side));
    check_draw(random, "integers", 4, (double[]){0, 0, 50257, 0}, PLAIN, SHAPE(200, 200));
    check_dropout(random, &ordinary, 0.1, PLAIN, SHAPE(side, side));
}

static void in_place(void) {
    sb_generator generator = {7, UINT64_MAX};
    sb_tensor *x = NULL, *apart = NULL;
    OK(sb_random_normal(NULL, &x, &generator, SHAPE(3000), 0, 1));
    CHECK(generator.seed == 7 && generator.stream == 0, "a draw takes one stream");
    OK(sb_dropout(NULL, &apart, &(sb_generator){1, 2}, x, 0.5));
    OK(sb_dropout(NULL, &x, &(sb_generator){1, 2}, x, 0.5));
    check_equal(x, &(oracle_array){SB_FLOAT32, 1, {3000}, 3000, sb_tensor_data(apart)});

    sb_tensor *square = NULL;
    OK(sb_tensor_set_requires_grad(x, true));
    OK(sb_multiply(NULL, &square, x, x));
    OK(sb_init_uniform(NULL, x, &generator, 0, 1));
    const sb_backward_options options = {.size = sizeof options, .gradient = apart};
    FAILS(sb_backward(NULL, square, &options), SB_ERROR_VALUE, "in place");
    sb_tensor_release(square);
    sb_tensor_release(apart);
    sb_tensor_release(x);
}

static void bad_arguments(void) {
    sb_generator g = {1, 5};
    sb_tensor *out = NULL, *row, *whole, *scalar;
    OK(sb_tensor_create(NULL, &row, SB_FLOAT32, SHAPE(2), (const float[]){-INFINITY, -INFINITY}));
    OK(sb_tensor_create(NULL, &whole, SB_INT64, SHAPE(2, 2), NULL));
    OK(sb_tensor_create(NULL, &scalar, SB_FLOAT32, 0, NULL, NULL));
    const sb_status bad = SB_ERROR_VALUE;
    FAILS(sb_random_uniform(NULL, &out, NULL, SHAPE(2), 0, 1), bad, "generator must not be NULL");
    FAILS(sb_random_uniform(NULL, &out, &g, SHAPE(2), 2, 1), bad, "low is 2");
    FAILS(sb_random_uniform(NULL, &out, &g, SHAPE(2), 0, INFINITY), bad, "high is inf");
    FAILS(sb_random_uniform(NULL, &out, &g, SHAPE(2, -1), 0, 1), bad, "-1");
    FAILS(sb_random_uniform(NULL, &row, &g, 17, NULL, 0, 1), bad, "ndim is 17");
    FAILS(sb_random_uniform(NULL, &row, &g, 1, NULL, 0, 1), bad, "shape must not be NULL");
    FAILS(sb_random_uniform(NULL, &row, &g, SHAPE(3), 0, 1), bad, "out has shape (2,)");
    FAILS(sb_random_normal(NULL, &out, &g, SHAPE(2), NAN, 1), bad, "mean is nan");
    FAILS(sb_random_normal(NULL, &out, &g, SHAPE(2), 0, -1), bad, "std is -1");
    FAILS(sb_random_integers(NULL, &out, &g, SHAPE(2), 3, 3), bad, "low is 3");
    FAILS(sb_random_permutation(NULL, &out, &g, -1), bad, "n is -1");
    FAILS(sb_random_categorical(NULL, &out, &g, row), bad, "maximum -inf");
    FAILS(sb_random_categorical(NULL, &out, &g, scalar), bad, "at least one class");
    FAILS(sb_dropout(NULL, &out, &g, row, 1.5), bad, "p is 1.5");
    FAILS(sb_dropout(NULL, &out, &g, NULL, 0.5), bad, "x must not be NULL");
    FAILS(sb_init_constant(NULL, NULL, 0), bad, "tensor must not be NULL");
    FAILS(sb_init_normal(NULL, whole, &g, 0, 1), SB_ERROR_TYPE, "tensor is int64");
    FAILS(sb_init_xavier_normal(NULL, row, &g, 1), bad, "at least 2 axes");
    FAILS(sb_init_kaiming_normal(NULL, row, &g, 1, (sb_fan)2), bad, "SB_FAN_IN");
    FAILS(sb_init_orthogonal(NULL, row, &g, -1), bad, "gain is -1");
    CHECK(!out && g.stream == 5, "a failure must change nothing");
    sb_tensor_release(scalar);
    sb_tensor_release(whole);
    sb_tensor_release(row);
}

int main(void) {
    sbi_random random = sbi_random_seeded(48);
    if (!test_device()) {
        known_answers();
    }
    for (int round = 0; round < rounds(60); round++) {
        sweep(&random, round);
    }
    large(&random);
    in_place();
    bad_arguments();
    return 0;
}
