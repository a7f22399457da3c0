/* Arithmetic, casts, views and the products' gradients against the oracle, on random shapes, types
 * and layouts. */
#include <string.h>

#include "support/support.h"

enum {
    AXES = 4
};

typedef struct trial {
    sbi_random *random;
    int ndim;
    int64_t shape[AXES];
    sb_tensor *inputs[SBI_MAX_INPUTS];
    double params[SBI_MAX_PARAMS];
} trial;

static int below(trial *t, int64_t limit) {
    return (int)random_below(t->random, limit);
}

static trial new_trial(sbi_random *random, int least_axes) {
    static const int64_t sizes[] = {1, 1, 2, 3, 5, 8, 17, 33, 0, 70, 1100};
    trial t = {.random = random};
    t.ndim = least_axes + below(&t, AXES + 1 - least_axes);
    for (int64_t axis = 0, count = 1; axis < t.ndim; axis++) {
        do {
            t.shape[axis] = sizes[below(&t, SBI_COUNT(sizes))];
        } while (count * t.shape[axis] > 2500);
        count *= sbi_max(t.shape[axis], 1);
    }
    return t;
}

static sb_tensor *any_input(trial *t, int ndim, const int64_t *shape) {
    const sb_dtype dtype = below(t, 3) == 0 ? SB_FLOAT32 : (sb_dtype)below(t, SBI_DTYPES);
    sbi_values values = {sbi_fill_wide_integers, dtype,
                         .high = 8.0 * (double)sb_dtype_size(dtype) - 1};
    if (sbi_dtype_is_float(dtype)) {
        const double top = dtype == SB_FLOAT16 ? 15 : 70;
        values = (sbi_values){below(t, 2) ? sbi_fill_nans : sbi_fill_infinities, dtype, 30,
                              -top - 10, below(t, 2) ? top : 2};
    }
    if (dtype == SB_BOOL || below(t, 6) == 0) {
        values = (sbi_values){sbi_fill_flags, dtype, .period = 2};
    }
    return new_input(t->random, &values, below(t, 2) ? ANY_STRIDES : PLAIN, ndim, shape);
}

/* One that broadcasts to the trial's shape. */
static sb_tensor *any_operand(trial *t) {
    const int dropped = below(t, 2) ? 0 : below(t, t->ndim + 1);
    int64_t shape[AXES];
    for (int axis = dropped; axis < t->ndim; axis++) {
        shape[axis - dropped] = below(t, 4) == 0 ? 1 : t->shape[axis];
    }
    return any_input(t, t->ndim - dropped, shape);
}

/* `differentiable` has a bit for each input that can have a gradient. */
static void run(trial *t, const char *name, unsigned differentiable) {
    CHECK(t->inputs[0], "%s has no input", name);
    note("%s on %s of %s", name, SBI_SHAPE(&t->inputs[0]->view),
         sb_dtype_name(t->inputs[0]->view.dtype));
    const arrangement how = below(t, 2) ? ANY_STRIDES : PLAIN;
    const int64_t work = sb_tensor_count(t->inputs[0]) * 20;
    unsigned wanted = 0;
    for (int i = 0; i < 4; i++) {
        const bool is_float = t->inputs[i] && sbi_dtype_is_float(t->inputs[i]->view.dtype);
        wanted |= (unsigned)(is_float && below(t, 4) > 0) << i & differentiable;
    }
    if (check_op(t->random, name, t->inputs, t->params, how, work) && wanted) {
        check_gradients(t->random, name, t->inputs, t->params, wanted, how, work);
    }
    sbi_case_release(t->inputs);
}

static void try_elementwise(sbi_random *random, const char *name) {
    trial t = new_trial(random, 0);
    for (int input = 0; sbi_op_find(name)->inputs[input]; input++) {
        t.inputs[input] = any_operand(&t);
        t.params[input] = below(&t, 9) - 4.5;
    }
    run(&t, name, strcmp(name, "where") == 0 ? 6 : oracle_find_rule(name) ? 15 : 0);
}

/* A round takes all the common operations, and a third of the others. */
static void sweep_elementwise(sbi_random *random, int round) {
    static const char *const names[] = {
        "add",         "subtract",   "multiply",    "divide",      "maximum",      "minimum",
        "negative",    "abs",        "relu",        "sqrt",        "floor_divide", "remainder",
        "equal",       "not_equal",  "less",        "less_equal",  "greater",      "greater_equal",
        "logical_and", "logical_or", "logical_xor", "logical_not", "where"};
    static const char *const others[] = {
        "square",      "rsqrt",       "reciprocal", "floor",        "ceil",
        "round",       "trunc",       "sign",       "trunc_divide", "fmod",
        "integer_pow", "bitwise_and", "bitwise_or", "bitwise_xor",  "bitwise_not",
        "left_shift",  "right_shift", "isnan",      "isinf",        "isfinite",
        "nan_to_num",  "lerp",        "add_scaled", "addcmul",      "addcdiv"};
    for (size_t i = 0; i < SBI_COUNT(names); i++) {
        try_elementwise(random, names[i]);
    }
    for (size_t i = (size_t)round % 3; i < SBI_COUNT(others); i += 3) {
        try_elementwise(random, others[i]);
    }
    trial t = new_trial(random, 0);
    const int absent = below(&t, 3);
    for (int input = 0; input < 3; input++) {
        t.inputs[input] = input > 0 && input == absent
                              ? NULL
                              : new_input(random, &ordinary, ANY_STRIDES,
                                          input ? below(&t, 2) * t.ndim : t.ndim, t.shape);
    }
    run(&t, "clamp", 7);
}

static trial with_input(sbi_random *random, int least_axes) {
    trial t = new_trial(random, least_axes);
    t.inputs[0] = any_input(&t, t.ndim, t.shape);
    return t;
}

static void sweep_casts(sbi_random *random) {
    for (int dtype = 0; dtype < SBI_DTYPES; dtype++) {
        trial t = with_input(random, 0);
        t.params[0] = dtype;
        run(&t, "cast", sbi_dtype_is_float(dtype));
    }
}

static void sweep_views(sbi_random *random) {
    trial t = with_input(random, 0);
    int64_t left = sb_tensor_count(t.inputs[0]);
    t.params[0] = AXES;
    for (int axis = 1; axis < AXES; axis++) {
        const int64_t size =
            t.ndim > 0 && below(&t, 2) ? t.shape[below(&t, t.ndim)] : 1 + below(&t, 4);
        t.params[axis] = size > 0 && left % size == 0 ? (double)size : 1;
        left /= (int64_t)t.params[axis];
    }
    t.params[AXES] = below(&t, 2) ? -1 : (double)left;
    run(&t, "reshape", 1);

    t = with_input(random, 0);
    t.params[0] = t.ndim;
    for (int axis = 0; axis < t.ndim; axis++) {
        const int other = below(&t, axis + 1);
        t.params[1 + axis] = t.params[1 + other];
        t.params[1 + other] = axis - t.ndim * below(&t, 2);
    }
    run(&t, "permute", 1);

    t = with_input(random, 1);
    t.params[0] = below(&t, t.ndim);
    t.params[1] = below(&t, 24) - 12;
    t.params[2] = below(&t, 80) - 40;
    t.params[3] = (1 + below(&t, 3)) * (below(&t, 2) ? 1 : -1);
    run(&t, "slice", 1);

    t = new_trial(random, 0);
    t.inputs[0] = any_operand(&t);
    t.params[0] = t.ndim;
    for (int axis = 0; axis < t.ndim; axis++) {
        t.params[1 + axis] = (double)t.shape[axis];
    }
    run(&t, "broadcast_to", 1);
}

static void sweep_assembly(sbi_random *random) {
    trial t = with_input(random, 1);
    const int along = below(&t, t.ndim);
    t.params[0] = along;
    for (int i = 1 + below(&t, 2); i > 0; i--) {
        t.shape[along] = below(&t, 4);
        t.inputs[i] = any_input(&t, t.ndim, t.shape);
    }
    run(&t, "concat", 7);

    t = with_input(random, 0);
    t.inputs[1] = below(&t, 2) ? any_input(&t, 0, NULL) : NULL;
    t.params[0] = 2 * t.ndim;
    for (int i = 1; i <= 2 * t.ndim; i++) {
        t.params[i] = below(&t, 2) * below(&t, 3);
    }
    run(&t, "pad", 1);
}

static void sweep_products(sbi_random *random) {
    static const int64_t sizes[] = {0, 1, 1, 2, 3, 7, 9, 17, 33};
    trial t = {.random = random};
    int64_t a[AXES], b[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        a[axis] = b[axis] = axis < 2 ? 1 + below(&t, 3) : sizes[below(&t, SBI_COUNT(sizes))];
        (below(&t, 2) ? a : b)[axis] = axis < 2 && below(&t, 2) ? 1 : a[axis];
    }
    const int a_axes = 1 + below(&t, AXES), b_axes = 1 + below(&t, AXES);
    const int64_t weight[2] = {a[2] + 1, a[3]};
    b[3] = b_axes == 1 ? a[3] : b[2];
    b[2] = a[3];
    t.inputs[0] = new_input(random, &ordinary, ANY_STRIDES, a_axes, a + AXES - a_axes);
    t.inputs[1] = new_input(random, &ordinary, ANY_STRIDES, b_axes, b + AXES - b_axes);
    run(&t, "matmul", 3);

    t.inputs[0] = any_input(&t, a_axes, a + AXES - a_axes);
    t.inputs[1] = new_input(random, &ordinary, ANY_STRIDES, 2, weight);
    t.inputs[2] = below(&t, 3) ? any_input(&t, 1, weight) : NULL;
    run(&t, "linear", 7);
}

static void check_large(sbi_random *random) {
    trial t = {.random = random};
    t.inputs[0] = new_input(random, &ordinary, TRANSPOSED, SHAPE(1024, 1024));
    t.inputs[1] = new_input(random, &ordinary, PLAIN, SHAPE(1024));
    run(&t, "divide", 3);

    /* Deep enough that threads share out k. */
    t.inputs[0] = new_input(random, &ordinary, PLAIN, SHAPE(12, 9000));
    t.inputs[1] = new_input(random, &ordinary, PLAIN, SHAPE(20, 9000));
    t.inputs[2] = new_input(random, &ordinary, PLAIN, SHAPE(20));
    run(&t, "linear", 4);
}

int main(void) {
    sbi_random random = sbi_random_seeded(4);
    for (int round = 0; round < rounds(32); round++) {
        sweep_elementwise(&random, round);
        sweep_casts(&random);
        for (int i = 0; i < 3; i++) {
            sweep_views(&random);
            sweep_assembly(&random);
            sweep_products(&random);
        }
    }
    if (!is_brief()) {
        check_large(&random);
    }
    return 0;
}
