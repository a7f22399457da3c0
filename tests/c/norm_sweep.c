/* The layer, RMS and batch norms against the oracle, their bad arguments, and the update in place.
 */
#include "support/slabs.h"

enum {
    INPUTS = 5
};

static const sbi_values tiny = {sbi_fill_floats, SB_FLOAT32, 0, -160, -120};
static const sbi_values huge = {sbi_fill_floats, SB_FLOAT32, 0, 50, 66};
static const sbi_values infinite = {sbi_fill_infinities, SB_FLOAT32, 90, -4, 2};
static const sbi_values nans = {sbi_fill_nans, SB_FLOAT32, 90, -4, 2};
static const sbi_values halves = {sbi_fill_floats, SB_BFLOAT16, 0, -4, 3};
static const sbi_values positive = {sbi_fill_uniform, SB_FLOAT32, 0, 0.5, 2};

static const sbi_values *random_values(sbi_random *random) {
    static const sbi_values *const kinds[] = {&tiny, &huge, &infinite, &nans, &halves};
    return random_below(random, 2) ? &ordinary : kinds[random_below(random, SBI_COUNT(kinds))];
}

static sb_tensor *maybe(sbi_random *random, int ndim, const int64_t *shape) {
    return random_below(random, 4) == 0
               ? NULL
               : new_input(random, random_values(random), random_arrangement(random), ndim, shape);
}

/* Releases the inputs. */
static void check_both(sbi_random *random, const char *name, sb_tensor **inputs,
                       const double *params, unsigned wanted, arrangement how) {
    const int64_t work = 300 * sb_tensor_count(inputs[0]);
    wanted &= 1u | (inputs[1] ? 2u : 0) | (inputs[2] ? 4u : 0);
    check_op(random, name, inputs, params, how, work);
    check_gradients(random, name, inputs, params, wanted ? wanted : 1, how, work);
    for (int i = 0; i < INPUTS; i++) {
        sb_tensor_release(inputs[i]);
    }
}

static unsigned random_wanted(sbi_random *random) {
    return random_below(random, 2) ? 7 : (unsigned)random_below(random, 8);
}

static void sweep_rows(sbi_random *random, int round) {
    const int ndim = 1 + (int)random_below(random, 4);
    const int count = random_below(random, 2) ? 1 : 1 + (int)random_below(random, ndim);
    int64_t shape[4], *last = shape + ndim - count;
    random_shape(random, ndim, shape, 5000);
    const bool rms = round % 2;
    sb_tensor *inputs[INPUTS] = {
        new_input(random, random_values(random), random_arrangement(random), ndim, shape),
        maybe(random, count, last), rms ? NULL : maybe(random, count, last)};
    const double params[] = {round % 5 ? 1e-5 : 0, inputs[1] || inputs[2] ? 0 : count};
    note("rows, round %d: shape %s, %d axes", round, sbi_shape_text(ndim, shape).text, count);
    check_both(random, rms ? "rms_norm" : "layer_norm", inputs, params, random_wanted(random),
               random_arrangement(random));
}

static void sweep_channels(sbi_random *random, int round) {
    const int ndim = 2 + (int)random_below(random, 3);
    int64_t shape[4];
    const bool can_train = random_shape(random, ndim, shape, 5000) != shape[1];
    const bool training = can_train && round % 3 != 0, updates = training && round % 3 == 1;
    sb_tensor *inputs[INPUTS] = {
        new_input(random, random_values(random), random_arrangement(random), ndim, shape),
        maybe(random, 1, shape + 1), maybe(random, 1, shape + 1)};
    if (updates || !training) {
        inputs[3] = new_input(random, random_values(random), ANY_STRIDES, 1, shape + 1);
        inputs[4] = new_input(random, &positive, ANY_STRIDES, 1, shape + 1);
    }
    note("channels, round %d: shape %s", round, sbi_shape_text(ndim, shape).text);
    check_both(random, updates ? "batch_norm_update" : "batch_norm", inputs,
               (const double[]){1e-5, 0.3, training}, random_wanted(random),
               random_arrangement(random));
}

/* With a weight and a bias for axis 1. */
static void check_large(sbi_random *random, const char *name, int ndim, const int64_t *shape) {
    note("%s of %s", name, sbi_shape_text(ndim, shape).text);
    sb_tensor *inputs[INPUTS] = {new_input(random, &ordinary, PLAIN, ndim, shape)};
    for (int i = 1; i < 3 && sbi_op_find(name)->inputs[i]; i++) {
        inputs[i] = new_input(random, &ordinary, PLAIN, 1, shape + 1);
    }
    check_both(random, name, inputs, (const double[]){1e-5, 0, 1}, 7, PLAIN);
}

static sb_tensor *new_floats(float a, float b) {
    sb_tensor *tensor = NULL;
    OK(sb_tensor_create(NULL, &tensor, SB_FLOAT32, SHAPE(2), (const float[]){a, b}));
    return tensor;
}

static void check_floats(const sb_tensor *tensor, float a, float b) {
    check_equal(tensor, &(oracle_array){SB_FLOAT32, 1, {2}, 2, (float[]){a, b}});
}

static void check_update(void) {
    sb_tensor *x = NULL, *out = NULL, *mean = new_floats(0, 4), *var = new_floats(1, 1),
              *one = NULL;
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, SHAPE(2, 2), (const float[]){1, 0, 3, 4}));
    sb_batch_norm_options options = {sizeof options, 0, 0.5, true};
    sb_tensor *misfit = new_floats(0, 0);
    FAILS(sb_batch_norm(NULL, &misfit, x, mean, var, NULL, NULL, &options), SB_ERROR_VALUE, "out");
    FAILS(sb_batch_norm(NULL, &out, x, mean, mean, NULL, NULL, &options), SB_ERROR_VALUE, "share");
    FAILS(sb_batch_norm(NULL, &out, x, mean, NULL, NULL, NULL, &options), SB_ERROR_VALUE,
          "running_var is missing");
    FAILS(sb_batch_norm(NULL, &out, x, NULL, NULL, NULL, NULL, NULL), SB_ERROR_VALUE, "evaluation");
    FAILS(sb_batch_norm(NULL, &out, x, mean, var, x, NULL, &options), SB_ERROR_VALUE, "2 channels");
    FAILS(sb_batch_norm(NULL, &out, mean, mean, var, NULL, NULL, NULL), SB_ERROR_VALUE, "(N, C");
    OK(sb_slice(NULL, &one, x, 0, 0, 1, 1));
    FAILS(sb_batch_norm(NULL, &out, one, mean, var, NULL, NULL, &options), SB_ERROR_VALUE,
          "more than one value");
    check_floats(mean, 0, 4);
    check_floats(var, 1, 1);
    OK(sb_batch_norm(NULL, &out, x, mean, var, NULL, NULL, &options));
    check_floats(mean, 1, 3);
    check_floats(var, 1.5f, 4.5f);
    options.momentum = 2;
    FAILS(sb_batch_norm(NULL, &out, x, mean, var, NULL, NULL, &options), SB_ERROR_VALUE,
          "momentum is 2");
    sb_tensor *all[] = {x, out, mean, var, one, misfit};
    for (size_t i = 0; i < SBI_COUNT(all); i++) {
        sb_tensor_release(all[i]);
    }
}

static void check_bad_rows(sbi_random *random) {
    sb_tensor *x = new_input(random, &ordinary, PLAIN, SHAPE(2, 3)), *pair = new_floats(1, 1);
    sb_tensor *out = NULL;
    FAILS(sb_layer_norm(NULL, &out, NULL, NULL, NULL, NULL), SB_ERROR_VALUE, "x must not be NULL");
    FAILS(sb_layer_norm(NULL, &out, x, NULL, pair, NULL), SB_ERROR_VALUE, "bias has shape (2,)");
    FAILS(sb_rms_norm(NULL, &out, x, pair, NULL), SB_ERROR_VALUE, "rms_norm: weight has shape");
    FAILS(sb_rms_norm(NULL, &out, pair, x, NULL), SB_ERROR_VALUE, "the last 2 axes");
    const sb_norm_options negative = {sizeof negative, -1};
    FAILS(sb_rms_norm(NULL, &out, x, NULL, &negative), SB_ERROR_VALUE, "eps is -1");
    sb_tensor_release(x);
    sb_tensor_release(pair);
}

int main(void) {
    sbi_random random = sbi_random_seeded(42);
    check_bad_rows(&random);
    check_update();
    for (int round = 0; round < rounds(150); round++) {
        sweep_rows(&random, round);
        sweep_channels(&random, round);
    }
    check_large(&random, "layer_norm", SHAPE(1030, 70));
    check_large(&random, "layer_norm", SHAPE(4, 16400));
    check_large(&random, "rms_norm", SHAPE(65, 1100));
    check_large(&random, "batch_norm", SHAPE(33, 2100));
    check_large(&random, "batch_norm", SHAPE(23, 5, 600));
    check_large(&random, "batch_norm", SHAPE(5, 2, 1500)); /* chunks that straddle long planes */
    check_large(&random, "batch_norm", SHAPE(1100, 3));
    if (!is_brief()) {
        check_large(&random, "layer_norm", SHAPE(1024, 1024));
        check_large(&random, "batch_norm", SHAPE(1024 * 1024 + 1030, 1)); /* three levels of sums */
    }
    return 0;
}
