/* The update rules, clipping and whole optimisers equal the oracle on every path. */
#include <math.h>
#include <stdlib.h>

#include "support/support.h"

#define ONE_OF(random, ...)                                                                        \
    ((const double[]){__VA_ARGS__})[random_below(random, SBI_COUNT(((double[]){__VA_ARGS__})))]

static const sbi_values positive = {sbi_fill_uniform, .low = 0, .high = 2};
static const sbi_values kinds[] = {
    {sbi_fill_floats, .low = -4, .high = 1},
    {sbi_fill_floats, SB_FLOAT16, .low = -4, .high = 1},
    {sbi_fill_floats, SB_FLOAT64, .low = -4, .high = 1},
    {sbi_fill_nans, .low = -4, .high = 1, .period = 30},
    {sbi_fill_infinities, .low = -160, .high = 80, .period = 30},
};

static void release_all(sb_tensor **tensors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sb_tensor_release(tensors[i]);
    }
}

static void check_rules(sbi_random *random, int ndim, const int64_t *shape, bool plain) {
    const arrangement how = plain ? PLAIN : (arrangement)random_below(random, 3);
    sb_tensor *in[4];
    for (int i = 0; i < 4; i++) {
        const sbi_values *values = &kinds[plain ? 0 : random_below(random, SBI_COUNT(kinds))];
        in[i] = new_input(random, i == 3 ? &positive : values, how, ndim, shape);
    }
    const int64_t work = 20 * sb_tensor_count(in[0]);
    sb_tensor *const *given = random_below(random, 4) ? in : (sb_tensor *[4]){in[0], in[1]};
    double params[8] = {0};
    params[0] = ONE_OF(random, 0, 1e-3, 0.7);
    params[1] = ONE_OF(random, 0, 1e-60, 0.01);
    params[2] = ONE_OF(random, 0, 1);
    params[3] = ONE_OF(random, 0, 0.3, 0.5, 0.9);
    params[4] = ONE_OF(random, 0, 0, 0.999);
    params[5] = params[3] != 0 && params[4] == 0;
    check_op(random, "sgd_update", given, params, how, work);
    params[5] = ONE_OF(random, 0, 1e-8);
    params[6] = ONE_OF(random, 0, 1);
    params[7] = ONE_OF(random, 1, 2, 7, 1000, 1e15);
    check_op(random, "adam_update", given, params, how, work);
    params[0] = ONE_OF(random, 0, 1, 100, INFINITY);
    check_op(random, "clip_grad_norm", in, params, how, work);
    check_op(random, "clip_grad_value", in, params, how, work);
    release_all(in, 4);
}

/* A parameter, and the oracle's idea of it, of its moments and of its gradient. */
typedef struct tracked {
    sb_tensor *param, *expected[4];
    int steps;
} tracked;

enum {
    PARAM,
    GRAD,
    FIRST,
    SECOND
};

static void expect(sb_tensor **slot, oracle_array array) {
    sb_tensor_release(*slot);
    OK(sb_tensor_create(NULL, slot, array.dtype, array.ndim, array.shape, array.data));
    free(array.data);
}

static void oracle_step(tracked *one, sb_optimizer_kind kind, const sb_optimizer_options *s) {
    oracle_array out[3];
    const double sgd[] = {s->lr, s->weight_decay, 0, s->momentum, s->dampening, 0};
    const double adam[] = {s->lr,  s->weight_decay,  0,           s->beta1, s->beta2,
                           s->eps, kind == SB_ADAMW, ++one->steps};
    oracle_find(kind == SB_SGD ? "sgd_update" : "adam_update")(out, (sbi_tensors)one->expected,
                                                               kind == SB_SGD ? sgd : adam);
    check_equal(one->param, &out[0]);
    expect(&one->expected[PARAM], out[0]);
    expect(&one->expected[FIRST], out[1]);
    if (kind != SB_SGD) {
        expect(&one->expected[SECOND], out[2]);
    }
}

static void set_gradient(sb_context *context, sb_tensor *param, const sb_tensor *grad) {
    sb_tensor *moved = NULL;
    if (test_device()) {
        OK(sb_to_device(context, &moved, grad));
    }
    OK(sb_tensor_set_grad(context, param, moved ? moved : grad));
    sb_tensor_release(moved);
}

enum {
    TRACKED = 40,
    CLIPPED = 130
};

/* Two groups of tensors of all sizes, some with gaps, some tied, and not all with a gradient. */
static void check_optimizer(sbi_random *random, sb_context *context, sb_optimizer_kind kind) {
    tracked all[TRACKED] = {0};
    sb_state *states[2];
    OK(sb_state_create(&states[0]));
    OK(sb_state_create(&states[1]));
    for (int i = 0; i < TRACKED; i++) {
        const int64_t shape[] = {i == 9 ? 7000 : random_below(random, i % 4 ? 9 : 500), 5};
        all[i].expected[PARAM] = new_input(random, &ordinary, PLAIN, 2, shape);
        if (test_device()) {
            OK(sb_to_device(context, &all[i].param, all[i].expected[PARAM]));
        } else {
            all[i].param =
                new_output(random, SB_FLOAT32, i % 3 ? PLAIN : ANY_STRIDES, 2, shape).tensor;
            OK(sb_copy(context, &all[i].param, all[i].expected[PARAM]));
        }
        OK(sb_tensor_set_requires_grad(all[i].param, true));
        for (int names = 0; names <= (i % 5 == 0); names++) {
            OK(sb_state_add(states[i % 2], (char[]){(char)('0' + i), (char)names, 0},
                            all[i].param));
        }
    }
    sb_optimizer_options settings[2] = {SB_OPTIMIZER_DEFAULTS(kind), SB_OPTIMIZER_DEFAULTS(kind)};
    settings[0].momentum = settings[1].momentum = settings[1].beta2 = 0.8;
    settings[1].dampening = settings[1].weight_decay = 0.1;
    sb_optimizer *optimizer;
    OK(sb_optimizer_create(&optimizer, kind, states[0], &settings[0]));
    OK(sb_optimizer_add_group(optimizer, states[1], &settings[1]));
    for (int step = 0; step < 3; step++) {
        sb_optimizer_zero_grad(optimizer);
        for (tracked *one = all; one < all + TRACKED; one++) {
            const bool has_grad = one == &all[9] || random_below(random, 4);
            sb_tensor_release(one->expected[GRAD]);
            one->expected[GRAD] =
                has_grad ? new_input(random, &ordinary, PLAIN, 2, sb_tensor_shape(one->param))
                         : NULL;
            if (has_grad) {
                set_gradient(context, one->param, one->expected[GRAD]);
            }
        }
        settings[1].lr *= 3;
        OK(sb_optimizer_set_options(optimizer, 1, &settings[1]));
        OK(sb_optimizer_step(context, optimizer));
        for (int i = 0; i < TRACKED; i++) {
            if (all[i].expected[GRAD]) {
                oracle_step(&all[i], kind, &settings[i % 2]);
            }
        }
    }
    sb_optimizer_destroy(optimizer);
    sb_state_destroy(states[0]);
    sb_state_destroy(states[1]);
    for (int i = 0; i < TRACKED; i++) {
        sb_tensor_release(all[i].param);
        release_all(all[i].expected, 4);
    }
    CHECK(info_of(context).memory_used == 0, "a tensor was not released");
}

/* More tensors than any launch on a GPU takes. The large one's chunks need a second level. */
static void check_many_norms(sbi_random *random, sb_context *context, int64_t large) {
    sb_tensor *params[CLIPPED] = {NULL}, *norm = NULL;
    float sums[CLIPPED];
    sb_state *state;
    OK(sb_state_create(&state));
    for (int i = 0; i < CLIPPED; i++) {
        const int64_t n = i == 125 ? large : random_below(random, i % 4 ? 9 : 2500);
        sb_tensor *grad = new_input(random, &ordinary, PLAIN, 1, &n);
        OK(sb_tensor_create(context, &params[i], SB_FLOAT32, 1, &n, NULL));
        OK(sb_tensor_set_requires_grad(params[i], true));
        set_gradient(context, params[i], grad);
        OK(sb_state_add(state, sbi_shape_text(1, (int64_t[]){i}).text, params[i]));
        float *squares = oracle_floats(grad);
        for (int64_t k = 0; k < n; k++) {
            squares[k] *= squares[k];
        }
        sums[i] = oracle_sum(squares, n);
        free(squares);
        sb_tensor_release(grad);
    }
    OK(sb_clip_grad_norm(context, &norm, state, 1, NULL));
    check_equal(norm,
                &(oracle_array){SB_FLOAT32, 0, {0}, 1, &(float){sqrtf(oracle_sum(sums, CLIPPED))}});
    OK(sb_clip_grad_norm(context, &norm, state, 1, NULL));
    float clipped;
    OK(sb_tensor_read(context, norm, &clipped, sizeof clipped));
    CHECK(fabsf(clipped - 1) < 1e-5f, "clipping left a norm of %g", clipped);
    sb_tensor_release(norm);
    sb_state_destroy(state);
    release_all(params, CLIPPED);
}

static float value_of(const sb_tensor *tensor) {
    return *(const float *)sb_tensor_data(tensor);
}

static void check_failures(void) {
    sb_context *context = new_context(1);
    sb_tensor *w[2], *view, *norm = NULL;
    sb_state *state, *other;
    sb_optimizer *optimizer;
    OK(sb_state_create(&state));
    OK(sb_state_create(&other));
    FAILS(sb_optimizer_create(&optimizer, SB_ADAM, state, NULL), SB_ERROR_VALUE, "none of the");
    for (int i = 0; i < 2; i++) {
        OK(sb_tensor_create(NULL, &w[i], SB_FLOAT32, SHAPE(2), (float[]){3, 4}));
        OK(sb_tensor_set_requires_grad(w[i], true));
        OK(sb_tensor_set_grad(NULL, w[i], w[i]));
        OK(sb_state_add(state, i ? "b" : "a", w[i]));
    }
    FAILS(sb_state_add(state, "a", w[1]), SB_ERROR_VALUE, "already has a tensor named \"a\"");
    FAILS(sb_optimizer_create(&optimizer, (sb_optimizer_kind)3, state, NULL), SB_ERROR_VALUE,
          "kind is 3");
    OK(sb_optimizer_create(&optimizer, SB_ADAM, state, NULL));
    FAILS(sb_optimizer_add_group(optimizer, state, NULL), SB_ERROR_VALUE, "in another group");
    OK(sb_tensor_detach(&view, w[0]));
    OK(sb_tensor_set_requires_grad(view, true));
    OK(sb_state_add(other, "view", view));
    FAILS(sb_optimizer_add_group(optimizer, other, NULL), SB_ERROR_VALUE, "\"view\" shares memory");
    CHECK(sb_optimizer_group_count(optimizer) == 1, "a group that failed was added");

    sb_optimizer_options options = SB_OPTIMIZER_DEFAULTS(SB_ADAM);
    options.beta2 = 1;
    FAILS(sb_optimizer_set_options(optimizer, 0, &options), SB_ERROR_VALUE, "Adam: beta2 is 1");
    FAILS(sb_optimizer_get_options(optimizer, 1, &options), SB_ERROR_VALUE, "group is 1");
    OK(sb_optimizer_get_options(optimizer, 0, &options));
    CHECK(options.beta2 == 0.999, "a bad setting was kept");

    /* There is room for three of the four moments. The step after is still the first. */
    OK(sb_context_set_memory_limit(context, 24));
    FAILS(sb_optimizer_step(context, optimizer), SB_ERROR_MEMORY, "Adam");
    OK(sb_context_set_memory_limit(context, 0));
    OK(sb_context_set_cancelled(context, true));
    FAILS(sb_optimizer_step(context, optimizer), SB_ERROR_CANCELLED, "cancelled");
    OK(sb_context_set_cancelled(context, false));
    CHECK(value_of(w[0]) == 3 && info_of(context).memory_used == 0, "a failed step left a trace");
    OK(sb_optimizer_step(context, optimizer));
    CHECK(value_of(w[0]) == 2.999f, "the first step gave %.9g", value_of(w[0]));

    FAILS(sb_clip_grad_norm(context, &norm, state, -1, NULL), SB_ERROR_VALUE, "max_norm is -1");
    FAILS(sb_clip_grad_value(context, state, NAN), SB_ERROR_VALUE, "clip_value is");
    OK(sb_clip_grad_value(context, state, 1));
    OK(sb_clip_grad_norm(context, NULL, state, 5, NULL));
    OK(sb_clip_grad_norm(context, &norm, state, 1, NULL));
    CHECK(value_of(norm) == 2, "the norm of four ones is %g", value_of(norm));

    release_all((sb_tensor *[]){w[0], w[1], view, norm}, 4);
    sb_optimizer_destroy(optimizer);
    sb_state_destroy(state);
    sb_state_destroy(other);
    sb_context_destroy(context);
}

int main(void) {
    sbi_random random = sbi_random_seeded(4);
    if (!test_device()) {
        check_failures();
    }
    for (int round = 0; round < rounds(80); round++) {
        note("round %d", round);
        const int64_t shape[] = {random_below(&random, round % 8 ? 70 : 1100), 1 + round % 3};
        check_rules(&random, round % 16 == 1 ? 0 : 2, shape, false);
    }
    note("large");
    check_rules(&random, 2, (int64_t[]){is_brief() ? 50 : 1025, 1024}, true);
    sb_context *context = new_context(1);
    for (int path = 0; select_path(context, path); path++) {
        note("optimiser %d", path % 3);
        if (is_affordable(context, 2000000, 1000000)) {
            check_optimizer(&random, context, (sb_optimizer_kind)(path % 3));
        }
    }
    for (int kind = 1; kind < 3 && test_device(); kind++) { /* it is one path */
        note("optimiser %d", kind);
        check_optimizer(&random, context, (sb_optimizer_kind)kind);
    }
    note("many norms");
    check_many_norms(&random, context, test_device() ? 8500000 : 5000);
    sb_context_destroy(context);
    return 0;
}
