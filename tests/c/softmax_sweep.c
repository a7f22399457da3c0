/* Softmax, log-softmax, logsumexp and cross-entropy against the oracle, and their bad arguments. */
#include "support/slabs.h"

static const sbi_values wide = {sbi_fill_floats, SB_FLOAT32, 0, -30, 8};
static const sbi_values infinite = {sbi_fill_infinities, SB_FLOAT32, 7, -4, 2};
static const sbi_values nans = {sbi_fill_nans, SB_FLOAT32, 60, -4, 2};
static const sbi_values halves = {sbi_fill_floats, SB_FLOAT16, 0, -4, 3};
static const sbi_values integers = {sbi_fill_integers, SB_INT32, 0, -90, 90};
static const sbi_values underflowing = {sbi_fill_uniform, SB_FLOAT32, 0, -140, 0};
static const sbi_values specials = {
    sbi_fill_list,
    SB_FLOAT32,
    7,
    0,
    0,
    (const uint64_t[]){0x80000000, 0xff800000, 0, 1, 0xff800000, 0xff7fffff, 0x7f800000}};

static const sbi_values *random_values(sbi_random *random) {
    static const sbi_values *const kinds[] = {&ordinary, &ordinary, &wide,         &infinite, &nans,
                                              &halves,   &integers, &underflowing, &specials};
    return kinds[random_below(random, SBI_COUNT(kinds))];
}

static void check_both(sbi_random *random, const char *name, sb_tensor **inputs,
                       const double *params, bool plain) {
    const int64_t work = 1000 * sb_tensor_count(inputs[0]);
    if (check_op(random, name, inputs, params, plain ? PLAIN : random_arrangement(random), work)) {
        if (sbi_dtype_is_float(sb_tensor_dtype(inputs[0]))) {
            check_gradients(random, name, inputs, params, 1,
                            plain ? PLAIN : random_arrangement(random), work);
        }
    }
    for (int i = 0; i < 3; i++) {
        sb_tensor_release(inputs[i]);
    }
}

static void sweep_axes(sbi_random *random, int round) {
    const int ndim = (int)random_below(random, 5);
    int64_t shape[4];
    random_shape(random, ndim, shape, 2500);
    sb_tensor *inputs[3] = {
        new_input(random, random_values(random), random_arrangement(random), ndim, shape)};
    note("round %d: shape %s", round, sbi_shape_text(ndim, shape).text);
    if (round % 3 < 2) {
        const int axes = ndim > 0 ? ndim : 1;
        const double axis = (double)(random_below(random, 2 * axes) - axes);
        check_both(random, round % 3 ? "softmax" : "log_softmax", inputs, &axis, false);
        return;
    }
    double params[7] = {(double)random_below(random, 2), random_below(random, 6) == 0};
    for (int axis = ndim - 1; axis >= 0 && params[1] == 0; axis--) {
        if (random_below(random, 2)) {
            params[2 + (int)++params[2]] = axis;
        }
    }
    check_both(random, "logsumexp", inputs, params, false);
}

static void sweep_entropy(sbi_random *random, int round) {
    const int ndim = 1 + (int)random_below(random, 3);
    int64_t shape[3];
    random_shape(random, ndim, shape, 2500);
    const int64_t classes = shape[ndim - 1], ignored = random_below(random, 3) - 1;
    const sbi_values targets = {sbi_fill_integers, round % 2 ? SB_INT64 : SB_INT16, 0,
                                ignored < 0 ? -1 : 0,
                                (double)sbi_max(0, classes - (round % 9 != 0))};
    sb_tensor *inputs[3] = {
        new_input(random, random_values(random), random_arrangement(random), ndim, shape),
        new_input(random, &targets, random_arrangement(random), ndim - 1, shape),
        random_below(random, 2) ? new_input(random, &ordinary, ANY_STRIDES, 1, &classes) : NULL};
    const double smoothings[] = {0, 0, 0.1, 1};
    const double params[] = {(double)random_below(random, 3), (double)ignored,
                             smoothings[random_below(random, 4)]};
    note("cross-entropy, round %d: shape %s", round, sbi_shape_text(ndim, shape).text);
    check_both(random, "cross_entropy", inputs, params, false);
}

static void check_large(sbi_random *random, const char *name, int64_t rows, int64_t columns,
                        double axis) {
    note("%s of %d x %d, axis %g", name, (int)rows, (int)columns, axis);
    sb_tensor *inputs[3] = {new_input(random, &underflowing, PLAIN, SHAPE(rows, columns))};
    check_both(random, name, inputs, &axis, true);
}

/* With class weights and smoothing. The last target is bad if `last` is no class. */
static void check_classes(sbi_random *random, int64_t classes, int64_t last) {
    note("cross-entropy over %d classes, ending with target %d", (int)classes, (int)last);
    const sbi_values targets = {
        sbi_fill_list, SB_INT64, 3, 0, 0, (const uint64_t[]){7, UINT64_MAX, (uint64_t)last}};
    sb_tensor *inputs[3] = {new_input(random, &ordinary, PLAIN, SHAPE(3, classes)),
                            new_input(random, &targets, PLAIN, SHAPE(3)),
                            new_input(random, &ordinary, PLAIN, 1, &classes)};
    check_both(random, "cross_entropy", inputs, (const double[]){0, -1, 0.1}, true);
}

static void check_bad_arguments(sbi_random *random) {
    sb_tensor *x = new_input(random, &ordinary, PLAIN, SHAPE(2, 3)), *out = NULL, *good, *bad;
    OK(sb_tensor_create(NULL, &good, SB_INT64, SHAPE(2), (int64_t[]){2, -100}));
    OK(sb_tensor_create(NULL, &bad, SB_INT64, SHAPE(2), (int64_t[]){0, 3}));
    FAILS(sb_softmax(NULL, &out, NULL, 0), SB_ERROR_VALUE, "x must not be NULL");
    FAILS(sb_softmax(NULL, &out, x, 2), SB_ERROR_VALUE, "softmax: axis is 2");
    FAILS(sb_log_softmax(NULL, &out, x, -3), SB_ERROR_VALUE, "log_softmax: axis is -3");
    const sb_reduce_options twice = {sizeof twice, (const int[]){1, -1}, 2};
    FAILS(sb_logsumexp(NULL, &out, x, &twice), SB_ERROR_VALUE, "twice");
    FAILS(sb_cross_entropy(NULL, &out, x, bad, NULL), SB_ERROR_VALUE, "has 3 at position 1");
    FAILS(sb_cross_entropy(NULL, &out, x, x, NULL), SB_ERROR_TYPE, "must hold integers");
    FAILS(sb_cross_entropy(NULL, &out, good, good, NULL), SB_ERROR_VALUE, "(..., classes)");
    sb_cross_entropy_options options = SB_CROSS_ENTROPY_DEFAULTS;
    options.weight = good;
    FAILS(sb_cross_entropy(NULL, &out, x, good, &options), SB_ERROR_VALUE, "there are 3 classes");
    options.label_smoothing = 1.5;
    FAILS(sb_cross_entropy(NULL, &out, x, good, &options), SB_ERROR_VALUE, "smoothing is 1.5");
    options.reduction = (sb_reduction)3;
    FAILS(sb_cross_entropy(NULL, &out, x, good, &options), SB_ERROR_VALUE, "reduction is 3");
    CHECK(!out, "a failed call gave a result");
    sb_tensor_release(x);
    sb_tensor_release(good);
    sb_tensor_release(bad);
}

int main(void) {
    sbi_random random = sbi_random_seeded(41);
    check_bad_arguments(&random);
    for (int round = 0; round < rounds(240); round++) {
        sweep_axes(&random, round);
    }
    for (int round = 0; round < rounds(100); round++) {
        sweep_entropy(&random, round);
    }
    check_large(&random, "softmax", 2100, 9, 0);
    check_large(&random, "softmax", 5000, 5, 1);
    check_large(&random, "log_softmax", 40, 700, 0);
    /* A GPU's group holds a row of up to 8192. */
    for (int64_t n = 8192; n <= 8193; n++) {
        check_large(&random, "softmax", 3, n, 1);
        check_large(&random, "log_softmax", 2, n, 1);
        check_classes(&random, n, n - 1);
    }
    check_classes(&random, 9, 9);
    if (!is_brief()) {
        check_large(&random, "softmax", 1024, 1024, 1);
    }
    return 0;
}
