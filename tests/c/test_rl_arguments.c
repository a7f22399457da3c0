/* What the RL functions say to bad arguments, and their limits. */
#include "support/unit.h"

#include <math.h>

#include "support/rl.h"

#define REFUSED(call, words) FAILS(call, SB_ERROR_VALUE, words)

/* Zeros of any shape, in one element of memory. They last until the test's end. */
static sb_tensor *made[1024];
static size_t made_count;

static sb_tensor *zeros(int ndim, const int64_t *shape) {
    static float zero;
    static const int64_t strides[SB_MAX_DIMS];
    assert_true(made_count < SBI_COUNT(made));
    OK(sb_tensor_wrap(&made[made_count], SB_FLOAT32, ndim, shape, strides, &zero, NULL, NULL));
    return made[made_count++];
}

static int release_all(void **state) {
    (void)state;
    while (made_count > 0) {
        sb_tensor_release(made[--made_count]);
    }
    return 0;
}

static const sb_rl_options defaults = SB_RL_DEFAULTS;

typedef struct arguments {
    const sb_tensor *inputs[SBI_MAX_INPUTS];
    double params[SBI_MAX_PARAMS];
} arguments;

static const rl_shape steps = {2, 1, {3, 5}, 4};

static arguments valid_arguments(const sbi_op *op) {
    arguments a = {.params = {1, 1, 1, 1, 1}};
    for (int i = 0; op->inputs[i]; i++) {
        int64_t shape[SB_MAX_DIMS];
        const int ndim = rl_shape_of(&steps, rl_input_of(op, i), shape);
        a.inputs[i] = rl_input_of(op, i).optional ? NULL : zeros(ndim, shape);
    }
    return a;
}

static sb_status call(const sbi_op *op, const arguments *a) {
    sb_tensor *out[SBI_MAX_OUTPUTS] = {NULL};
    const sb_status status = sbi_op_call(op, NULL, out, a->inputs, a->params);
    for (int i = 0; i < op->outputs; i++) {
        assert_true((out[i] != NULL) == (status == SB_OK));
        sb_tensor_release(out[i]);
    }
    return status;
}

TEST(each_input_is_named_when_it_is_missing_or_misshapen) {
    const sbi_op *op;
    for (size_t scan = 0; (op = rl_scan_at(scan)); scan++) {
        const arguments valid = valid_arguments(op);
        OK(call(op, &valid));
        for (int i = 0; op->inputs[i]; i++) {
            note("%s: %s", op->name, op->inputs[i]);
            arguments a = valid;
            if (!rl_input_of(op, i).optional) {
                a.inputs[i] = NULL;
                REFUSED(call(op, &a), op->inputs[i]);
            }
            a.inputs[i] = zeros(SHAPE(5, 3));
            REFUSED(call(op, &a), op->inputs[i]);
            a.inputs[i] = zeros(SHAPE(3, 5, 1, 4));
            REFUSED(call(op, &a), op->inputs[i]);
        }
    }
}

TEST(each_number_is_named_when_it_is_out_of_range) {
    static const double bad[] = {-3, -INFINITY, NAN, 2, INFINITY};
    const sbi_op *op;
    for (size_t scan = 0; (op = rl_scan_at(scan)); scan++) {
        const arguments valid = valid_arguments(op);
        for (int i = 0; op->params[i] && strcmp(op->params[i], "starts_at") != 0; i++) {
            const char *name = op->params[i];
            const size_t count = strcmp(name, "n") == 0 ? 2 : strstr(name, "_bar") ? 3 : 5;
            for (size_t j = 0; j < count; j++) {
                note("%s: %s = %g", op->name, name, bad[j]);
                arguments a = valid;
                a.params[i] = bad[j];
                REFUSED(call(op, &a), name);
            }
        }
    }
}

TEST(options_are_checked_against_the_call) {
    sb_tensor *x = zeros(SHAPE(3, 5)), *edge = zeros(SHAPE(3)), *out = NULL;
    sb_rl_options o = defaults;
    o.seed_values = edge;
    REFUSED(sb_rl_gae(NULL, &out, x, x, x, &o), "seed_values");
    o = defaults;
    o.next_action_probs_target = x;
    REFUSED(sb_rl_gae(NULL, &out, x, x, x, &o), "next_action_probs_target");
    o = defaults;
    o.truncateds = x;
    REFUSED(sb_rl_eligibility_traces(NULL, &out, x, x, &o), "truncateds");
    o.next_values = x;
    REFUSED(sb_rl_discounted_returns(NULL, &out, x, x, &o), "next_values");
    o.last_value = edge;
    REFUSED(sb_rl_gae(NULL, &out, x, x, x, &o), "last_value and next_values");
    o.bootstrap_values = x;
    REFUSED(sb_rl_gae(NULL, &out, x, x, x, &o), "bootstrap_values and last_value");
    REFUSED(sb_rl_n_step_returns(NULL, &out, x, x, x, 2, &o), "bootstrap_values");
    o = defaults;
    o.size = 0;
    REFUSED(sb_rl_gae(NULL, &out, x, x, x, &o), "size");
    o = defaults;
    o.time_axis = INT64_MIN;
    REFUSED(sb_rl_gae(NULL, &out, x, x, x, &o), "time_axis");
    REFUSED(sb_rl_episodic_prefix_sum(NULL, &out, x, x, (sb_rl_boundary)2, NULL), "boundary");
    sb_tensor *scalar = zeros(0, NULL);
    REFUSED(sb_rl_discounted_returns(NULL, &out, scalar, scalar, NULL), "time_axis");
    assert_null(out);

    o = defaults; /* numbers that a call has no use for are ignored */
    o.gamma = o.lambda = o.rho_bar = o.c_bar = NAN;
    OK(sb_rl_episodic_prefix_sum(NULL, &out, x, x, SB_RL_ENDS_AT, &o));
    sb_tensor_release(out);
}

TEST(no_options_means_the_defaults) {
    sbi_random random = sbi_random_seeded(1);
    sb_tensor *x = new_input(&random, &ordinary, PLAIN, SHAPE(3, 5)), *flags = zeros(SHAPE(3, 5));
    sb_tensor *out = NULL;
    oracle_array expected;
    oracle_gae(&expected, (const sb_tensor *[8]){NULL, x, x, flags}, (double[]){-1, 0.99, 0.95});
    OK(sb_rl_gae(NULL, &out, x, x, flags, NULL));
    check_equal(out, &expected);
    free(expected.data);
    oracle_normalize(&expected, (const sb_tensor *[2]){x}, (double[]){1e-8, 0, SB_RL_SAMPLE_STD});
    OK(sb_rl_normalize(NULL, &out, x, NULL));
    check_equal(out, &expected);
    free(expected.data);
    sb_tensor_release(out);
    sb_tensor_release(x);
}

TEST(outputs_are_checked) {
    sb_tensor *x = zeros(SHAPE(3, 5)), *out = zeros(SHAPE(5, 3)), *fresh = NULL;
    REFUSED(sb_rl_gae(NULL, NULL, x, x, x, NULL), "out must not be NULL");
    REFUSED(sb_rl_vtrace(NULL, &fresh, NULL, x, x, x, x, x, NULL), "out must not be NULL");
    REFUSED(sb_rl_vtrace(NULL, &fresh, &out, x, x, x, x, x, NULL), "out has shape");
    REFUSED(sb_rl_normalize(NULL, &out, x, NULL), "out has shape");
    REFUSED(sb_rl_gae(NULL, &x, x, x, x, NULL), "overlap");
    assert_null(fresh);
    OK(sb_tensor_create(NULL, &out, SB_FLOAT64, SHAPE(3, 5), NULL));
    FAILS(sb_rl_gae(NULL, &out, x, x, x, NULL), SB_ERROR_TYPE, "out is float64");
    sb_tensor_release(out);
}

static sb_status retrace_with(int64_t actions, int64_t next_actions) {
    sb_tensor *x = zeros(SHAPE(1)), *out[2] = {NULL};
    const sb_status status = sb_rl_retrace(NULL, &out[0], &out[1], zeros(SHAPE(1, actions)), x, x,
                                           zeros(SHAPE(1, next_actions)), x, x, x, NULL);
    sb_tensor_release(out[0]);
    sb_tensor_release(out[1]);
    return status;
}

TEST(the_limits_are_as_documented) {
    REFUSED(retrace_with(0, 0), "1 to 8388608");
    REFUSED(retrace_with((1 << 23) + 1, (1 << 23) + 1), "1 to 8388608");
    REFUSED(retrace_with(3, 4), "next_q_values_all has 4 actions");
    OK(retrace_with(1 << 23, 1 << 23));

    sb_tensor *longer = zeros(SHAPE(4097)), *longest = zeros(SHAPE(4096)), *out = NULL;
    REFUSED(sb_rl_n_step_returns(NULL, &out, longer, longer, longer, 4097, NULL), "1 to 4096");
    OK(sb_rl_n_step_returns(NULL, &out, longest, longest, longest, INT64_MAX, NULL));
    sb_tensor_release(out);
    out = NULL;
    sb_tensor *deep = zeros(SHAPE(2, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 2));
    OK(sb_rl_gae(NULL, &out, deep, deep, deep, NULL));
    assert_int_equal(sb_tensor_ndim(out), 16);
    sb_tensor_release(out);
}

TEST(normalize_checks_its_options) {
    const sb_rl_normalize_options plain = SB_RL_NORMALIZE_DEFAULTS;
    sb_tensor *x = zeros(SHAPE(3, 6)), *out = NULL;
    sb_rl_normalize_options o = plain;
    REFUSED(sb_rl_normalize(NULL, &out, NULL, &o), "x must not be NULL");
    o.group_size = 4;
    REFUSED(sb_rl_normalize(NULL, &out, x, &o), "group_size");
    REFUSED(sb_rl_normalize(NULL, &out, zeros(0, NULL), &o), "scalar");
    o.group_size = -2;
    REFUSED(sb_rl_normalize(NULL, &out, x, &o), "group_size");
    o = plain;
    o.eps = NAN;
    REFUSED(sb_rl_normalize(NULL, &out, x, &o), "eps");
    o = plain;
    o.scaling = (sb_rl_scaling)4;
    REFUSED(sb_rl_normalize(NULL, &out, x, &o), "scaling");
    o = plain;
    o.mask = zeros(SHAPE(6));
    REFUSED(sb_rl_normalize(NULL, &out, x, &o), "mask has shape");
    assert_null(out);
}

TEST(a_cancelled_context_runs_nothing) {
    sb_tensor *x = zeros(SHAPE(3, 5)), *out = NULL;
    sb_context *context = new_context(1);
    OK(sb_context_set_cancelled(context, true));
    FAILS(sb_rl_gae(context, &out, x, x, x, NULL), SB_ERROR_CANCELLED, "cancel");
    FAILS(sb_rl_normalize(context, &out, x, NULL), SB_ERROR_CANCELLED, "cancel");
    assert_null(out);
    sb_context_destroy(context);
}

#define CASE(name) cmocka_unit_test_teardown(name, release_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(each_input_is_named_when_it_is_missing_or_misshapen),
        CASE(each_number_is_named_when_it_is_out_of_range),
        CASE(options_are_checked_against_the_call),
        CASE(no_options_means_the_defaults),
        CASE(outputs_are_checked),
        CASE(the_limits_are_as_documented),
        CASE(normalize_checks_its_options),
        CASE(a_cancelled_context_runs_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
