/* Placing, products, norms, ranges, QR, resizing, transposed convolution and group norm against the
 * oracle, on random shapes, types and layouts. */
#include <math.h>

#include "ops/resize.h"
#include "support/support.h"

enum {
    AXES = 3,
    WORK = 1000
};

static const uint64_t few[] = {0, 0x3f800000, 0x80000000, 0xbf000000, 0x3f800000, 0x40400000, 0};
static const sbi_values zeros = {sbi_fill_list, .period = 1, .list = few};
static const sbi_values kinds[] = {
    {sbi_fill_floats, .low = -2, .high = 1},
    {sbi_fill_list, .period = SBI_COUNT(few), .list = few},
    {sbi_fill_nans, .low = -140, .high = 2, .period = 20},
    {sbi_fill_infinities, SB_FLOAT16, 20, -4, 2},
    {sbi_fill_floats, SB_FLOAT64, .low = -4, .high = 4},
    {sbi_fill_wide_integers, SB_INT64, .high = 63},
    {sbi_fill_wide_integers, SB_INT8, .high = 7},
    {sbi_fill_wide_integers, SB_UINT64, .high = 63},
    {sbi_fill_flags, SB_BOOL, .period = 2},
};

typedef struct trial {
    sbi_random *random;
    int ndim, axis;
    int64_t shape[AXES];
    sb_tensor *inputs[SBI_MAX_INPUTS];
    double params[SBI_MAX_PARAMS];
} trial;

static int below(trial *t, int64_t limit) {
    return (int)random_below(t->random, limit);
}

static trial new_trial(sbi_random *random, int least_axes) {
    static const int64_t sizes[] = {1, 2, 3, 4, 5, 7, 9, 18, 0, 70, 300};
    trial t = {.random = random};
    t.ndim = least_axes + below(&t, AXES + 1 - least_axes);
    t.axis = below(&t, t.ndim);
    for (int64_t axis = 0, count = 1; axis < t.ndim; axis++) {
        do {
            t.shape[axis] = sizes[below(&t, SBI_COUNT(sizes))];
        } while (count * t.shape[axis] > 900);
        count *= sbi_max(t.shape[axis], 1);
    }
    return t;
}

static const sbi_values *any_kind(trial *t) {
    return &kinds[below(t, below(t, 2) ? 3 : SBI_COUNT(kinds))];
}

static sb_tensor *draw(trial *t, const sbi_values *values, int ndim, const int64_t *shape) {
    return new_input(t->random, values, below(t, 2) ? ANY_STRIDES : PLAIN, ndim, shape);
}

static trial with_input(sbi_random *random, int least_axes) {
    trial t = new_trial(random, least_axes);
    t.inputs[0] = draw(&t, any_kind(&t), t.ndim, t.shape);
    return t;
}

/* `differentiable` has a bit for each input that can have a gradient. */
static void run(trial *t, const char *name, unsigned differentiable) {
    note("%s on %s, with %g, %g and %g", name, sbi_shape_text(t->ndim, t->shape).text, t->params[0],
         t->params[1], t->params[2]);
    const arrangement how = below(t, 2) ? ANY_STRIDES : PLAIN;
    unsigned wanted = 0;
    for (int i = 0; i < 3; i++) {
        wanted |= (unsigned)(t->inputs[i] && oracle_is_float(sb_tensor_dtype(t->inputs[i]))) << i;
    }
    if (check_op(t->random, name, t->inputs, t->params, how, WORK) && wanted & differentiable) {
        check_gradients(t->random, name, t->inputs, t->params, wanted & differentiable, how, WORK);
    }
    sbi_case_release(t->inputs);
}

/* `rows` asks for whole rows that go into zeros. A few indices are out of range. */
static void sweep_placing(sbi_random *random, sb_put_mode mode, bool rows) {
    trial t = new_trial(random, 1);
    t.axis = rows ? 0 : t.axis;
    const sbi_values *kind = any_kind(&t);
    t.inputs[0] = draw(&t, rows ? &zeros : kind, t.ndim, t.shape);
    const int64_t limit = t.shape[t.axis];
    int64_t full[AXES], index[AXES];
    for (int i = 0; i < t.ndim; i++) {
        full[i] = i == t.axis ? below(&t, 2 * limit + 3)
                              : t.shape[i] - (!rows && t.shape[i] > 1 && below(&t, 3) == 0);
        index[i] = i != t.axis && (rows || below(&t, 3) == 0) ? sbi_min(1, full[i]) : full[i];
    }
    t.params[0] = t.axis;
    t.params[1] = mode;
    t.params[2] = below(&t, 2);
    t.params[3] = below(&t, 2);
    const sbi_values range = {sbi_fill_integers, below(&t, 2) ? SB_INT64 : SB_INT32,
                              .low = -t.params[3] * (double)limit,
                              .high = (double)(limit - (limit > 0 && below(&t, 12) > 0))};
    t.inputs[1] = draw(&t, &range, t.ndim, index);
    t.inputs[2] = draw(&t, below(&t, 4) ? kind : any_kind(&t), below(&t, 8) ? t.ndim : 0, full);
    run(&t, "put_along_axis", oracle_is_float(sb_tensor_dtype(t.inputs[0])) ? 5 : 0);
}

static void choose_axes(trial *t, double *params) {
    params[0] = below(t, 2);
    params[1] = below(t, 5) == 0;
    for (int axis = t->ndim - 1; axis >= 0; axis--) {
        if (below(t, 2)) {
            params[3 + (int)params[2]++] = axis;
        }
    }
}

static void sweep_reductions(sbi_random *random, int round) {
    static const double orders[] = {2, 1, 0, INFINITY, -INFINITY, 3, 0.5, -1.5};
    trial t = with_input(random, 1);
    t.params[0] = t.axis;
    run(&t, "cumprod", 1);
    t = with_input(random, 1);
    choose_axes(&t, t.params);
    run(&t, "prod", 1);
    t = with_input(random, 1);
    t.params[0] = orders[(size_t)round % SBI_COUNT(orders)];
    choose_axes(&t, t.params + 1);
    run(&t, "vector_norm", t.params[0] != 0);
}

static void sweep_positions(sbi_random *random) {
    trial t = with_input(random, 2);
    t.params[0] = (below(&t, 9) - 4) * (below(&t, 8) ? 1 : 1e30);
    run(&t, below(&t, 2) ? "triu" : "tril", 1);
    t = with_input(random, 1);
    run(&t, "nonzero", 0);
    t.params[0] = below(&t, 2) ? SB_INT64 : SB_FLOAT32;
    const double unit = t.params[0] == SB_INT64 ? 1 : 0.3;
    t.params[1] = unit * (below(&t, 99) - 49);
    t.params[2] = unit * (below(&t, 99) - 49);
    t.params[3] = unit * (2 * below(&t, 6) - 5);
    run(&t, "arange", 0);
    t.params[0] = 0.7 * (below(&t, 9) - 4);
    t.params[2] = below(&t, below(&t, 2) ? 4 : 70);
    run(&t, "linspace", 0);
}

static void sweep_resizing(sbi_random *random, sbi_resize_mode mode) {
    trial t = with_input(random, 1);
    const double from = (double)t.shape[t.axis], to = from > 0 ? below(&t, 20) : 0;
    const double shift = 0.5 * below(&t, 2), less = shift == 0 && below(&t, 2);
    const double params[] = {t.axis, mode, to, shift, from - less, to - less, -shift, -0.75};
    for (size_t i = 0; i < SBI_COUNT(params) + 2; i++) {
        t.params[i] = i < SBI_COUNT(params) ? params[i] : below(&t, 2);
    }
    run(&t, "resize", 1);
}

static void sweep_qr(sbi_random *random) {
    trial t = {random, 3};
    for (int axis = 0; axis < 3; axis++) {
        t.shape[axis] = below(&t, 12) ? 1 + below(&t, axis == 0 ? 2 : 9) : 0;
    }
    const int first = below(&t, 2);
    t.inputs[0] = draw(&t, any_kind(&t), 3 - first, t.shape + first);
    t.params[0] = below(&t, 2);
    run(&t, "qr", 0);
}

static void sweep_channels(sbi_random *random) {
    trial t = {random};
    const int ndim = 3 + below(&t, 2), groups = 1 + below(&t, 3);
    int64_t x[4] = {below(&t, 3), groups}, weight[4];
    weight[0] = x[1] *= 1 + below(&t, 5);
    weight[1] = 1 + below(&t, 5);
    for (int i = 0; i < 2; i++) {
        x[2 + i] = 3 + below(&t, 4);
        weight[2 + i] = 1 + below(&t, 3);
        t.params[i] = 1 + below(&t, 3);
        t.params[2 + i] = 1 + below(&t, 2);
        t.params[4 + i] = below(&t, 3) - 1;
        t.params[6 + i] = below(&t, 6) - 4;
    }
    t.params[8] = groups;
    t.inputs[0] = draw(&t, &ordinary, ndim, x);
    t.inputs[1] = draw(&t, &ordinary, ndim, weight);
    t.inputs[2] = below(&t, 2) ? draw(&t, &ordinary, SHAPE(groups * weight[1])) : NULL;
    run(&t, "conv_transpose", 7);

    t.inputs[0] = draw(&t, any_kind(&t), 2 + below(&t, 3), x);
    for (int i = 1; i < 3; i++) {
        t.inputs[i] = below(&t, 3) ? draw(&t, &ordinary, 1, &x[1]) : NULL;
    }
    t.params[0] = groups;
    t.params[1] = 1e-5;
    run(&t, "group_norm", 7);
}

/* Enough for several threads, by each route. */
static void check_large(sbi_random *random) {
    for (int axis = 0; axis < 2; axis++) {
        trial t = {random, .params = {axis, axis ? SB_PUT_MAX : SB_PUT_SUM}};
        const sbi_values range = {sbi_fill_integers, SB_INT64, .high = 99};
        t.inputs[0] = new_input(random, &ordinary, PLAIN, SHAPE(110, 700));
        t.inputs[1] = new_input(random, &range, PLAIN, SHAPE(110, axis ? 700 : 1));
        t.inputs[2] = new_input(random, &ordinary, PLAIN, SHAPE(110, 700));
        run(&t, "put_along_axis", 0);
        t.inputs[0] =
            new_input(random, &ordinary, PLAIN, SHAPE(axis ? 2500 : 30, axis ? 30 : 2500));
        run(&t, "cumprod", 0);
    }
}

int main(void) {
    sbi_random random = sbi_random_seeded(9);
    for (int round = 0; round < rounds(48); round++) {
        for (int i = 0; i < 3; i++) {
            sweep_placing(&random, (sb_put_mode)(round % 6), i == 0);
        }
        sweep_reductions(&random, round);
        sweep_positions(&random);
        sweep_resizing(&random, (sbi_resize_mode)(round % 6));
        if (round % 2 == 0) {
            sweep_qr(&random);
            sweep_channels(&random);
        }
    }
    if (!is_brief()) {
        check_large(&random);
    }
    return 0;
}
