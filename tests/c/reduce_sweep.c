/* Reductions, cumsum, the mean squared error and sorting equal the oracle on every path, over
 * seeded random shapes, axes, types, strides and values; and bad arguments are refused. */
#include <math.h>
#include <string.h>

#include "support/support.h"

#define ONE_OF(random, array) (array)[random_below(random, SBI_COUNT(array))]
#define ONE_IN(random, n) (random_below(random, n) == 0)

typedef struct call { // NOLINT(clang-analyzer-optin.performance.Padding)
    const char *name;
    int ndim;
    int64_t shape[4], count;
    arrangement how;
    sbi_values values;
    double params[SBI_MAX_PARAMS];
} call;

static bool is(const call *c, const char *name) {
    return strcmp(c->name, name) == 0;
}

static int64_t draw_size(sbi_random *random) {
    static const int64_t edges[] = {4, 8, 16, 32, 64, 128, 256, 1024, 1024, 32768};
    switch (random_below(random, 7)) {
    case 0: return !ONE_IN(random, 8);
    case 1:
    case 2: return 2 + random_below(random, 7);
    case 3: return 1 + random_below(random, 300);
    default: break;
    }
    const int64_t edge = ONE_OF(random, edges);
    const int64_t multiple = edge * (1 + random_below(random, 3));
    return multiple + random_below(random, 3) - 1;
}

static void draw_shape(sbi_random *random, call *c, int least_ndim, int64_t most) {
    static const int axes[] = {0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4};
    c->ndim = (int)sbi_max(least_ndim, ONE_OF(random, axes));
    for (int64_t span = most + 1; span > most;) {
        span = c->count = 1;
        for (int axis = 0; axis < c->ndim; axis++) {
            c->shape[axis] = draw_size(random);
            c->count *= c->shape[axis];
            span = sbi_min(most + 1, span * sbi_max(1, c->shape[axis]));
            c->count = sbi_min(c->count, span);
        }
    }
}

static sbi_values draw_values(sbi_random *random) {
    static const sb_dtype integers[] = {SB_INT64, SB_INT32,  SB_INT8,   SB_UINT8,
                                        SB_INT16, SB_UINT16, SB_UINT32, SB_UINT64};
    static const sbi_values unusual[] = {
        {sbi_fill_floats, .low = -152, .high = -147}, /* subnormals and zeros, with many ties */
        {sbi_fill_floats, .low = -200, .high = -200},
        {sbi_fill_floats, .low = -30, .high = 30},
        {sbi_fill_floats, .low = 120, .high = 127},
        {sbi_fill_nans, .low = -4, .high = 1, .period = 10},
        {sbi_fill_nans, .low = -4, .high = 1, .period = 2000},
        {sbi_fill_infinities, .low = -4, .high = 1, .period = 100},
        {sbi_fill_floats, SB_FLOAT64, .low = -160, .high = 1},
        {sbi_fill_nans, SB_FLOAT16, .low = -16, .high = 1, .period = 500},
        {sbi_fill_floats, SB_BFLOAT16, .low = -1, .high = 1},
        {sbi_fill_flags, .period = 300},
        {sbi_fill_flags, SB_BOOL, .period = 300},
        {sbi_fill_mask, SB_BOOL, .period = 300},
        {sbi_fill_integers, SB_INT64, .low = 0x1p40, .high = 0x1p40 + 99}, /* one float32 */
    };
    switch (random_below(random, 5)) {
    case 0: return (sbi_values){sbi_fill_wide_integers, ONE_OF(random, integers), .high = 63};
    case 1:
    case 2: return ONE_OF(random, unusual);
    default: return ordinary;
    }
}

/* keepdims, all and #axes. Returns the number of terms. */
static int64_t draw_axes(sbi_random *random, const call *c, double *params) {
    params[0] = ONE_IN(random, 2);
    params[1] = ONE_IN(random, 5);
    int count = 0;
    int64_t terms = 1;
    for (int axis = c->ndim - 1; axis >= 0; axis--) {
        if (params[1] != 0 || ONE_IN(random, 2) ||
            (axis == 0 && count == 0 && !ONE_IN(random, 4))) {
            params[3 + count++] = axis - (ONE_IN(random, 2) ? c->ndim : 0);
            terms *= c->shape[axis];
        }
    }
    params[2] = count;
    return terms;
}

/* False if the call is one that fails. */
static bool draw_params(sbi_random *random, call *c) {
    static const double corrections[] = {0, 1, 1, 2.5};
    const int axis = c->ndim > 0 ? (int)random_below(random, c->ndim) : 0;
    double *params = c->params;
    if (is(c, "mse_loss")) {
        params[0] = (double)random_below(random, 3);
        return true;
    }
    if (is(c, "topk")) {
        const int64_t most = ONE_IN(random, 4) ? c->shape[axis] : sbi_ceil_div(c->shape[axis], 40);
        *params++ = most == 0 || ONE_IN(random, 20) ? 0 : 1 + (double)random_below(random, most);
    }
    if (is(c, "topk") || is(c, "cumsum") || strstr(c->name, "sort")) {
        params[0] = axis - (ONE_IN(random, 2) ? c->ndim : 0);
        params[1] = ONE_IN(random, 2);
        return true;
    }
    if (is(c, "var") || is(c, "std")) {
        *params++ = ONE_OF(random, corrections);
    }
    return draw_axes(random, c, params) > 0 || !(strstr(c->name, "max") || strstr(c->name, "min"));
}

static void check_call(sbi_random *random, const call *c, bool valid, bool gradients) {
    const bool binary = is(c, "mse_loss");
    sb_tensor *inputs[SBI_MAX_INPUTS] = {new_input(random, &c->values, c->how, c->ndim, c->shape)};
    if (binary) {
        const sbi_values target = ONE_IN(random, 2) ? ordinary : draw_values(random);
        inputs[1] = new_input(random, &target, c->how, c->ndim, c->shape);
    }
    note("%s of %s %s with strides %s; parameters %g %g %g %g %g", c->name,
         sb_dtype_name(c->values.dtype), sbi_shape_text(c->ndim, c->shape).text,
         sbi_shape_text(c->ndim, sb_tensor_strides(inputs[0])).text, c->params[0], c->params[1],
         c->params[2], c->params[3], c->params[4]);
    const int64_t work = 100 * c->count;
    CHECK(check_op(random, c->name, inputs, c->params, c->how, work) == valid,
          "the oracle differs on whether this is valid");
    if (valid && gradients && c->values.dtype == SB_FLOAT32 && oracle_find_rule(c->name)) {
        const bool both = binary && sb_tensor_dtype(inputs[1]) == SB_FLOAT32;
        const unsigned wanted = both ? 1 + (unsigned)random_below(random, 3) : 1;
        check_gradients(random, c->name, inputs, c->params, wanted, c->how, work);
    }
    sbi_case_release(inputs);
}

static void sweep(const char *name, int count, uint32_t seed) {
    sbi_random random = sbi_random_seeded(seed);
    for (int round = 0; round < count; round++) {
        call c = {name, .how = (arrangement)random_below(&random, 3),
                  .values = draw_values(&random)};
        const bool has_axis = is(&c, "topk") || is(&c, "cumsum") || strstr(name, "sort");
        draw_shape(&random, &c, has_axis, round % 16 == 15 ? 70000 : 5000);
        check_call(&random, &c, draw_params(&random, &c), true);
    }
}

/* Threads, three levels of chunks, and a row whose sort outgrows the scratch. */
static void check_large(void) {
    const sbi_values ties = {sbi_fill_floats, SB_BFLOAT16, .low = 0, .high = 0};
    const call calls[] = {
        {"sum", 2, {1024, 1024}, 1 << 20, PLAIN, ordinary, {0, 0, 1, 0}},
        {"sum", 2, {1025, 1024}, 1 << 20, PLAIN, ordinary, {0, 1}},
        {"argmax", 1, {1050000}, 1 << 20, PLAIN, ordinary, {0, 1}},
        {"argmin", 2, {2100, 130}, 1 << 18, PLAIN, ties, {0, 0, 1, 0}},
        {"var", 3, {7, 3, 13000}, 1 << 18, PLAIN, ordinary, {1, 0, 0, 2, 0, 2}},
        {"cumsum", 2, {130, 1030}, 1 << 17, PLAIN, ordinary, {0}},
        {"topk", 1, {210000}, 1 << 18, PLAIN, ordinary, {50, 0, 1}},
    };
    sbi_random random = sbi_random_seeded(99);
    for (size_t i = 0; i < SBI_COUNT(calls); i++) {
        check_call(&random, &calls[i], true, false);
    }
}

/* Each set of axes of a tensor that repeats its elements along each set of axes. */
static void check_repeats(void) {
    sbi_random random = sbi_random_seeded(98);
    const int64_t shape[] = {5, 4, 70};
    for (int repeated = 1; repeated < 8; repeated++) {
        sb_tensor *x = new_input(&random, &ordinary, PLAIN,
                                 SHAPE(repeated & 1 ? 1 : shape[0], repeated & 2 ? 1 : shape[1],
                                       repeated & 4 ? 1 : shape[2]));
        sb_tensor *inputs[SBI_MAX_INPUTS] = {NULL};
        OK(sb_broadcast_to(NULL, inputs, x, 3, shape));
        for (int reduced = 0; reduced < 8; reduced++) {
            double params[6] = {0};
            for (int axis = 0; axis < 3; axis++) {
                params[3 + (int)params[2]] = axis;
                params[2] += reduced >> axis & 1;
            }
            note("sum with axes %d repeated and %d reduced, as bits", repeated, reduced);
            check_op(&random, "sum", inputs, params, PLAIN, 0);
        }
        sb_tensor_release(inputs[0]);
        sb_tensor_release(x);
    }
}

/* A plain chain would stop at 2^24. */
static void check_ones(void) {
    sb_tensor *one, *ones = NULL, *sum = NULL;
    OK(sb_scalar(NULL, &one, 1));
    OK(sb_broadcast_to(NULL, &ones, one, SHAPE(1 << 25)));
    OK(sb_sum(NULL, &sum, ones, NULL));
    CHECK(*(float *)sb_tensor_data(sum) == 33554432.0f, "2^25 ones have another sum");
    sb_tensor_release(sum);
    sb_tensor_release(ones);
    sb_tensor_release(one);
}

#define AXES(count, ...)                                                                           \
    &(sb_reduce_options) {                                                                         \
        sizeof(sb_reduce_options), (const int[]){__VA_ARGS__}, count                               \
    }

static void check_arguments(void) {
    sb_tensor *x, *empty, *endless = NULL, *out = NULL, *indices = NULL;
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, SHAPE(3, 1), NULL));
    OK(sb_tensor_create(NULL, &empty, SB_FLOAT32, SHAPE(3, 0), NULL));
    OK(sb_broadcast_to(NULL, &endless, x, SHAPE(3, (int64_t)1 << 32)));
    FAILS(sb_sum(NULL, &out, NULL, NULL), SB_ERROR_VALUE, "x must not be NULL");
    FAILS(sb_sum(NULL, &out, x, AXES(1, 2)), SB_ERROR_VALUE, "sum: axis is 2");
    FAILS(sb_mean(NULL, &out, x, AXES(2, 1, -1)), SB_ERROR_VALUE, "mean: axis 1 is given twice");
    FAILS(sb_any(NULL, &out, x, AXES(-1, 0)), SB_ERROR_VALUE, "any: axis_count is -1");
    FAILS(sb_sum(NULL, &out, x, &(sb_reduce_options){0}), SB_ERROR_VALUE, "size");
    FAILS(sb_sum(NULL, &x, x, NULL), SB_ERROR_VALUE, "out has shape (3, 1)");
    FAILS(sb_argmin(NULL, &out, empty, NULL), SB_ERROR_VALUE, "argmin: x has shape (3, 0)");
    FAILS(sb_std(NULL, &out, x, NAN, NULL), SB_ERROR_VALUE, "std: correction is");
    FAILS(sb_cumsum(NULL, &out, x, -3), SB_ERROR_VALUE, "cumsum: axis is -3");
    FAILS(sb_mse_loss(NULL, &out, x, empty, SB_REDUCTION_SUM), SB_ERROR_VALUE, "target (3, 0)");
    FAILS(sb_mse_loss(NULL, &out, x, x, (sb_reduction)3), SB_ERROR_VALUE, "reduction is 3");
    FAILS(sb_topk(NULL, &out, &indices, x, 4, 0, true), SB_ERROR_VALUE,
          "k is 4, but must be 0 to 3");
    FAILS(sb_topk(NULL, &out, &indices, x, -1, 0, true), SB_ERROR_VALUE, "k is -1");
    FAILS(sb_sort(NULL, &out, NULL, x, 0, false), SB_ERROR_VALUE, "must not be NULL");
    FAILS(sb_argsort(NULL, &out, endless, 1, false), SB_ERROR_VALUE, "fewer than 2^32");
    CHECK(!out && !indices, "a call that failed gave a result");
    sb_tensor_release(endless);
    sb_tensor_release(empty);
    sb_tensor_release(x);
}

int main(void) {
    static const char *const names[] = {"sum",    "sum",      "mean", "max",     "min",  "argmax",
                                        "argmin", "any",      "all",  "var",     "std",  "cumsum",
                                        "cumsum", "mse_loss", "sort", "argsort", "topk", "topk"};
    check_arguments();
    check_repeats();
    for (uint32_t i = 0; i < SBI_COUNT(names); i++) {
        sweep(names[i], rounds(64), i);
    }
    if (!is_brief()) {
        check_ones();
    }
    if (!is_brief() || test_device()) {
        check_large();
    }
    return 0;
}
