/* Convolution and pooling against the oracle, over random shapes, layouts and values. */
#include <inttypes.h>

#include "support/support.h"

static const sbi_values special = {sbi_fill_nans, SB_FLOAT32, .period = 150, .low = -4, .high = 2};
static const sbi_values rare = {sbi_fill_nans, SB_FLOAT32, .period = 5000, .low = -4, .high = 2};
static const sbi_values infinite = {sbi_fill_infinities, SB_FLOAT32, .period = 60, .high = 2};
static const sbi_values tiny = {sbi_fill_floats, SB_FLOAT32, .low = -160, .high = -60};
static const sbi_values half = {sbi_fill_floats, SB_FLOAT16, .low = -4, .high = 2};
static const uint64_t tie_list[] = {0x80000000, 0, 0xff800000, 0x80000000, 0xbf800000, 0, 0};
static const sbi_values ties = {sbi_fill_list, SB_FLOAT32, SBI_COUNT(tie_list), .list = tie_list};

static int64_t between(sbi_random *random, int64_t low, int64_t high) {
    return low + random_below(random, high - low + 1);
}

static const sbi_values *any_values(sbi_random *random) {
    const sbi_values *kinds[] = {&ordinary, &ordinary, &ordinary, &special,
                                 &infinite, &tiny,     &half,     &ties};
    return kinds[random_below(random, SBI_COUNT(kinds))];
}

typedef struct shape {
    int dims;
    int64_t batch;                     /* -1 for no such axis */
    int64_t groups, channels, outputs; /* the last two of a group */
    int64_t size[2], kernel[2];
    double params[12];
} shape;

static sb_tensor *new_image(sbi_random *random, const shape *s, const sbi_values *values,
                            arrangement how) {
    const int64_t sizes[] = {s->batch, s->groups * s->channels, s->size[0], s->size[1]};
    return new_input(random, values, how, s->dims + 1 + (s->batch >= 0), sizes + (s->batch < 0));
}

static void describe(const char *op, const shape *s) {
    const double *p = s->params;
    note("%s, batch %" PRId64 ", %" PRId64 " groups of %" PRId64 " to %" PRId64 ", size %" PRId64
         "x%" PRId64 ", kernel %" PRId64 "x%" PRId64 ", parameters %g %g, %g %g, %g %g %g %g",
         op, s->batch, s->groups, s->channels, s->outputs, s->size[0], s->size[1], s->kernel[0],
         s->kernel[1], p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]);
}

/* Work is overstated, so that the slow portable path runs all but tiny shapes only once. */
static void check_conv(sbi_random *random, shape s, const sbi_values *values, arrangement how) {
    const char *op = s.dims == 1 ? "conv1d" : "conv2d";
    const int64_t weight[] = {s.groups * s.outputs, s.channels, s.kernel[0], s.kernel[1]};
    s.params[8] = (double)s.groups;
    describe(op, &s);
    sb_tensor *inputs[SBI_MAX_INPUTS] = {new_image(random, &s, values, how)};
    inputs[1] = new_input(random, values, how, s.dims + 2, weight);
    inputs[2] = random_below(random, 2) ? new_input(random, values, how, 1, weight) : NULL;
    int64_t work = sbi_abs(s.batch) * weight[0] * weight[1];
    for (int i = 0; i < s.dims; i++) {
        work *= s.kernel[i] * (s.size[i] / (int64_t)s.params[i] + 1);
    }
    CHECK(check_op(random, op, inputs, s.params, how, 100 * work), "it was refused");
    check_gradients(random, op, inputs, s.params, inputs[2] ? 7 : 3, how, 300 * work);
    sbi_case_release(inputs);
}

/* Random strides, dilations and paddings, and sizes that leave at least one window. */
static shape random_shape(sbi_random *random, bool pooling) {
    shape s = {(int)between(random, 1, 2), between(random, -1, 3), 1, 1, 1};
    for (int i = 0; i < 2; i++) {
        const int64_t dilation = random_below(random, 3) ? 1 : between(random, 2, 6);
        s.kernel[i] = between(random, 1, s.dims == 1 ? 10 : 4);
        const int64_t span = (s.kernel[i] - 1) * dilation + 1, most = pooling ? span - 1 : 3;
        const int64_t before = between(random, 0, most), after = between(random, 0, most);
        s.size[i] = sbi_max(pooling, span - before - after) + random_below(random, 36 / s.dims / 2);
        s.params[i] = random_below(random, 2) ? 1 : (double)between(random, !pooling, 4);
        s.params[2 + i] = (double)dilation;
        s.params[4 + i] = (double)before;
        s.params[6 + i] = (double)after;
        s.params[8 + i] = (double)s.kernel[i];
    }
    return s;
}

static void sweep_conv(sbi_random *random) {
    for (int round = 0; round < rounds(90); round++) {
        shape s = random_shape(random, false);
        const bool many_groups = round % 3 == 0;
        s.groups = many_groups ? between(random, 2, 20) : between(random, 1, 2);
        s.channels = between(random, round % 10 != 0, many_groups ? 2 : 10);
        s.outputs = between(random, round % 10 != 1, many_groups ? 2 : 19);
        check_conv(random, s, any_values(random), (arrangement)random_below(random, 3));
    }
}

/* Shapes that reach each route, the edges of blocks and chunks, and the threads. */
static void check_conv_routes(sbi_random *random) {
    static const shape shapes[] = {
        {2, 2, 1, 57, 70, {5, 7}, {3, 3}, {1, 1, 1, 1, 1, 1, 1, 1}},   /* three blocks, panels */
        {2, 3, 1, 9, 17, {25, 23}, {3, 3}, {1, 1, 1, 1, 1, 1, 1, 1}},  /* chunks; k is shared */
        {2, 2, 1, 16, 130, {9, 10}, {3, 3}, {2, 2, 1, 1, 1, 1, 1, 1}}, /* phases */
        {2, 2, 1, 65, 75, {11, 13}, {1, 1}, {1, 1, 1, 1}},             /* pointwise, exchanged */
        {1, 1, 1, 260, 7, {97}, {1}, {1, 1, 1, 1}},                    /* pointwise, two blocks */
        {2, 20, 1, 128, 9, {5, 5}, {1, 1}, {2, 2, 1, 1}},              /* samples in one chunk */
        {2, 2, 70, 1, 1, {19, 26}, {3, 3}, {1, 1, 1, 1, 1, 1, 1, 1}},  /* depthwise */
        {1, 1, 9, 1, 2, {300}, {270}, {1, 1, 1, 1}},                   /* lanewise, two blocks */
        {1, 1, 1, 3, 5, {1500}, {3}, {1, 1, 500, 1, 1000}},            /* a run for each tap */
        {2, 1, 1, 2, 3, {3, 4}, {2, 2}, {2e9, 1, 1, 2e9, 2e9, 2e9}},   /* the largest options */
    };
    for (size_t i = 0; i < SBI_COUNT(shapes); i++) {
        check_conv(random, shapes[i], &ordinary, PLAIN);
        if (!is_brief() || test_device()) {
            check_conv(random, shapes[i], &rare, ANY_STRIDES);
        }
    }
    if (test_device()) { /* more blocks than one launch shares out */
        check_conv(random, (shape){1, 1, 1, 1, 1, {263000}, {2}, {1, 1, 1, 1}}, &ordinary, PLAIN);
    }
    if (!is_brief()) {
        check_conv(random, (shape){2, 1, 1, 1, 1, {1024, 1024}, {2, 1}, {1, 1, 1, 1, 1}}, &ordinary,
                   PLAIN);
    }
}

static void check_pooling(sbi_random *random, int kind, shape s, const sbi_values *values,
                          arrangement how) {
    static const char *const names[][2] = {{"max_pool1d", "max_pool2d"},
                                           {"avg_pool1d", "avg_pool2d"},
                                           {"adaptive_avg_pool1d", "adaptive_avg_pool2d"}};
    const char *op = names[kind][s.dims - 1];
    describe(op, &s);
    sb_tensor *inputs[SBI_MAX_INPUTS] = {new_image(random, &s, values, how)};
    const int64_t work = 100 * s.channels * s.size[0] * s.size[s.dims - 1];
    CHECK(check_op(random, op, inputs, s.params, how, work), "it was refused");
    check_gradients(random, op, inputs, s.params, 1, how, work);
    sbi_case_release(inputs);
}

static void sweep_pooling(sbi_random *random) {
    for (int round = 0; round < rounds(120); round++) {
        shape s = random_shape(random, true);
        s.channels = between(random, 0, 18);
        if (round % 25 < 3) { /* several bands */
            s.size[0] += s.dims == 1 ? 4500 : 4500 / s.size[1];
            s.channels = 2;
        }
        s.params[10] = (double)random_below(random, 2);
        s.params[11] = (double)random_below(random, 2);
        for (int i = 0; i < 2 && round % 3 == 2; i++) {
            s.params[i] = round % 4 ? (double)between(random, 0, 13) : 1;
        }
        check_pooling(random, round % 3, s, any_values(random),
                      (arrangement)random_below(random, 3));
    }
    const shape large = {2, 1, 1, 1, 1, {1024, 1024}, {3, 3}, {3, 2, 1, 1, 1, 1, 1, 1, 3, 3}};
    for (int kind = 0; kind < 2 && !is_brief(); kind++) {
        check_pooling(random, kind, large, &ordinary, PLAIN);
    }
}

static void check_bad_arguments(sbi_random *random) {
    sb_tensor *x = new_input(random, &ordinary, PLAIN, SHAPE(2, 4, 5, 5));
    sb_tensor *w = new_input(random, &ordinary, PLAIN, SHAPE(6, 2, 3, 3));
    sb_tensor *row = new_input(random, &ordinary, PLAIN, SHAPE(5));
    const output given = new_output(random, SB_FLOAT32, PLAIN, SHAPE(2, 6, 3, 3));
    sb_tensor *out = given.tensor;
    sb_conv_options o = SB_CONV_DEFAULTS;
    note("bad arguments");
    FAILS(sb_conv2d(NULL, &out, x, NULL, NULL, NULL), SB_ERROR_VALUE, "weight must not be NULL");
    FAILS(sb_conv2d(NULL, &out, x, w, NULL, NULL), SB_ERROR_VALUE, "has 4 channels to a group");
    FAILS(sb_conv1d(NULL, &out, x, w, NULL, NULL), SB_ERROR_VALUE, "conv1d: x has shape (2, 4,");
    FAILS(sb_conv2d(NULL, &out, x, row, NULL, NULL), SB_ERROR_VALUE, "weight has shape (5,)");
    o.groups = 4;
    FAILS(sb_conv2d(NULL, &out, x, w, NULL, &o), SB_ERROR_VALUE, "groups is 4, but must divide");
    o.groups = 2;
    FAILS(sb_conv2d(NULL, &out, x, w, row, &o), SB_ERROR_VALUE, "bias has shape (5,)");
    o.dilation[1] = 3;
    FAILS(sb_conv2d(NULL, &out, x, w, NULL, &o), SB_ERROR_VALUE, "the kernel spans 7 elements");
    o.padding_after[1] = -1;
    FAILS(sb_conv2d(NULL, &out, x, w, NULL, &o), SB_ERROR_VALUE, "padding is -1");
    o.padding_after[1] = 2;
    FAILS(sb_conv2d(NULL, &out, x, w, NULL, &o), SB_ERROR_VALUE, "out has shape (2, 6, 3, 3)");
    o.stride[0] = INT64_MAX;
    FAILS(sb_conv2d(NULL, &out, x, w, NULL, &o), SB_ERROR_VALUE, "stride is 9223372036854775807");

    sb_pool_options p = SB_POOL_DEFAULTS;
    FAILS(sb_max_pool2d(NULL, &out, NULL, NULL), SB_ERROR_VALUE, "x must not be NULL");
    FAILS(sb_avg_pool1d(NULL, &out, row, NULL), SB_ERROR_VALUE, "avg_pool1d: x has shape (5,)");
    p.padding_before[0] = 2;
    FAILS(sb_max_pool2d(NULL, &out, x, &p), SB_ERROR_VALUE, "padding is 2, but must be less");
    p.kernel[0] = 0;
    FAILS(sb_avg_pool2d(NULL, &out, x, &p), SB_ERROR_VALUE, "the kernel's size is 0");
    FAILS(sb_adaptive_avg_pool2d(NULL, &out, x, 2, -1), SB_ERROR_VALUE, "the output size is -1");
    check_untouched(given);
    sbi_case_release((sb_tensor *[SBI_MAX_INPUTS]){x, w, row, out});
}

int main(void) {
    sbi_random random = sbi_random_seeded(4);
    check_bad_arguments(&random);
    sweep_conv(&random);
    check_conv_routes(&random);
    sweep_pooling(&random);
    return 0;
}
