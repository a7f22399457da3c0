/* The RL operations equal the oracle on every path, over seeded random shapes, types, strides and
 * values; and they refuse exactly the flags and actions that it refuses. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/rl.h"

#define ONE_OF(random, array) (array)[random_below(random, SBI_COUNT(array))]
#define ONE_IN(random, n) (random_below(random, n) == 0)

typedef struct call {
    const sbi_op *op;
    rl_shape steps;
    arrangement how; /* of most operands */
    sb_tensor *inputs[SBI_MAX_INPUTS];
    double params[SBI_MAX_PARAMS];
} call;

static int64_t draw_size(sbi_random *random) {
    static const int64_t edges[] = {4, 8, 16, 16, 32, 64, 128, 256, 1024, 2048};
    switch (random_below(random, 6)) {
    case 0: return !ONE_IN(random, 20);
    case 1: return 1 + random_below(random, 7);
    case 2: return 1 + random_below(random, 300);
    default: break;
    }
    const int64_t edge = ONE_OF(random, edges);
    const int64_t multiple = edge * (1 + random_below(random, 3));
    return multiple + random_below(random, 3) - 1;
}

static rl_shape draw_shape(sbi_random *random, bool large, bool has_actions) {
    static const int axes[] = {1, 2, 2, 2, 2, 3, 3, 4};
    static const int64_t actions[] = {1, 2, 3, 4, 4, 4, 5, 8, 16, 18, 257, 300};
    rl_shape s = {.ndim = ONE_OF(random, axes)};
    s.time = (int)random_below(random, s.ndim);
    s.actions = has_actions ? actions[random_below(random, large ? 6 : SBI_COUNT(actions))] : 1;
    for (;;) {
        int64_t count = 1, extent = 1;
        for (int axis = 0; axis < s.ndim; axis++) {
            s.shape[axis] = large && s.ndim == 1 ? 66000 + draw_size(random) : draw_size(random);
            count *= s.shape[axis];
            extent *= sbi_max(s.shape[axis], 1);
        }
        if (extent > 1 << 22) { /* an empty array still gets storage for its strides */
            continue;
        }
        if (large ? count > 65536 && count < 100000 : count < 6000 && count * s.actions < 40000) {
            return s;
        }
    }
}

static sbi_values draw_values(sbi_random *random, rl_content content, int64_t actions) {
    static const sbi_values unusual[] = {
        {sbi_fill_floats, .low = -150, .high = -124},
        {sbi_fill_floats, .low = -200, .high = -200},
        {sbi_fill_floats, .low = 120, .high = 127},
        {sbi_fill_floats, .low = 2, .high = 6},
        {sbi_fill_nans, .low = -4, .high = 1, .period = 50},
        {sbi_fill_infinities, .low = -4, .high = 1, .period = 50},
        {sbi_fill_floats, SB_FLOAT64, .low = -4, .high = 1},
        {sbi_fill_nans, SB_FLOAT16, .low = -16, .high = 1, .period = 200},
        {sbi_fill_floats, SB_BFLOAT16, .low = -4, .high = 1},
        {sbi_fill_wide_integers, SB_INT64, .low = 0, .high = 40},
        {sbi_fill_integers, SB_INT8, .low = -3, .high = 3},
    };
    static const sb_dtype common[] = {SB_FLOAT32, SB_BOOL, SB_INT64};
    static const sb_dtype indices[] = {SB_INT64, SB_INT64, SB_INT32, SB_INT16, SB_UINT64};
    static const int periods[] = {1, 2, 3, 5, 20, 20, 20, 300, 100000};
    if (content == RL_ACTION) {
        return (sbi_values){sbi_fill_integers, ONE_OF(random, indices),
                            .high = (double)actions - 1};
    }
    if (content == RL_FLAG || content == RL_MASK) {
        const bool is_dense = content == RL_MASK && !ONE_IN(random, 6);
        const sb_dtype dtype = ONE_IN(random, 4) ? (sb_dtype)random_below(random, SB_UINT64 + 1)
                                                 : ONE_OF(random, common);
        return (sbi_values){is_dense ? sbi_fill_mask : sbi_fill_flags, dtype,
                            .period = ONE_OF(random, periods)};
    }
    if (ONE_IN(random, 6)) {
        return ONE_OF(random, unusual);
    }
    return content == RL_WEIGHT ? (sbi_values){sbi_fill_uniform, .low = 0.01, .high = 1} : ordinary;
}

static double draw_param(sbi_random *random, const char *name, const rl_shape *steps) {
    static const double fractions[] = {0, 1, 0.99, 0.99, 0.95, 0.5, 1e-40};
    static const double bars[] = {0, 1, 1, 0.7, 2.5, INFINITY};
    static const double windows[] = {1, 2, 3, 5, 15, 16, 17, 40};
    if (strcmp(name, "time_axis") == 0) {
        return steps->time - ONE_IN(random, 2) * steps->ndim;
    }
    if (strcmp(name, "n") == 0) {
        return steps->shape[steps->time] < 300 && ONE_IN(random, 4) ? 1e9 : ONE_OF(random, windows);
    }
    if (strcmp(name, "starts_at") == 0) {
        return ONE_IN(random, 2);
    }
    return strstr(name, "_bar") ? ONE_OF(random, bars) : ONE_OF(random, fractions);
}

/* Operands that agree take the direct paths, so most do. */
static arrangement draw_arrangement(sbi_random *random, const call *c) {
    return ONE_IN(random, 12) ? (arrangement)random_below(random, 3) : c->how;
}

static sb_tensor *draw_input(sbi_random *random, const call *c, int index,
                             const sbi_values *values) {
    int64_t shape[SB_MAX_DIMS];
    const int ndim = rl_shape_of(&c->steps, rl_input_of(c->op, index), shape);
    return new_input(random, values, draw_arrangement(random, c), ndim, shape);
}

static void draw_normalize_params(sbi_random *random, call *c) {
    static const double epsilons[] = {0, 1e-8, 1e-6, 0.5};
    const int64_t last = c->steps.shape[c->steps.ndim - 1];
    int64_t size = 1 + random_below(random, last + 1);
    while (last % size != 0) {
        size--;
    }
    c->params[0] = ONE_OF(random, epsilons);
    c->params[1] = (double)(ONE_IN(random, 3) ? size : -random_below(random, 2));
    c->params[2] = (double)random_below(random, 4);
}

static call draw_call(sbi_random *random, const sbi_op *op, rl_shape steps, arrangement how) {
    call c = {op, steps, .how = how};
    bool has_successor = false;
    for (int i = 0; op->inputs[i]; i++) {
        const rl_input input = rl_input_of(op, i);
        const bool rare = input.content == RL_MASK || (input.is_successor && op->inputs[i + 1]);
        if (!input.optional ||
            (ONE_IN(random, rare ? 3 : 2) && !(input.is_successor && has_successor))) {
            const sbi_values values = draw_values(random, input.content, c.steps.actions);
            c.inputs[i] = draw_input(random, &c, i, &values);
            has_successor |= input.is_successor;
        }
    }
    if (strcmp(op->name, "normalize") == 0) {
        draw_normalize_params(random, &c);
    } else {
        for (int i = 0; op->params[i]; i++) {
            c.params[i] = draw_param(random, op->params[i], &c.steps);
        }
    }
    note("%s: shape %s, time axis %d", op->name, SBI_SHAPE(&c.steps), c.steps.time);
    return c;
}

/* Runs on the path that `context` has, with outputs that are NULL or not. False if refused. */
static bool check_call(sb_context *context, const call *c, sb_tensor **outputs) {
    const sb_tensor *const *inputs = (const sb_tensor *const *)c->inputs;
    oracle_array expected[SBI_MAX_OUTPUTS];
    const bool valid = oracle_find(c->op->name)(expected, inputs, c->params);
    const sb_status status = sbi_op_call(c->op, context, outputs, inputs, c->params);
    CHECK(status == (valid ? SB_OK : SB_ERROR_VALUE), "%s",
          valid ? sb_last_error() : "the oracle refuses this");
    for (int i = 0; i < c->op->outputs; i++) {
        if (valid) {
            check_equal(outputs[i], &expected[i]);
        }
        CHECK(valid || !outputs[i], "a call that failed gave a result");
        sb_tensor_release(outputs[i]);
        free(expected[i].data);
    }
    return valid;
}

static void select_some_path(sb_context *context, sbi_random *random) {
    while (!select_path(context, (int)random_below(random, 16))) {
    }
}

/* The outputs lie on two inputs, exactly or a few elements along. */
static void check_overlap(sb_context *context, sbi_random *random, call *c) {
    sb_tensor *outputs[SBI_MAX_OUTPUTS] = {NULL};
    for (int i = 0, made = 0; c->op->inputs[i] && made < c->op->outputs; i++) {
        const rl_input input = rl_input_of(c->op, i);
        if (c->inputs[i] && input.extra_axes == 0 && input.content != RL_MASK) {
            const int64_t count = sb_tensor_count(c->inputs[i]), room = count + 4;
            sb_tensor *storage;
            OK(sb_tensor_create(NULL, &storage, SB_FLOAT32, 1, &room, NULL));
            float *values = oracle_floats(c->inputs[i]);
            memcpy((float *)sb_tensor_data(storage) + 2, values, (size_t)count * sizeof *values);
            free(values);
            sb_tensor_release(c->inputs[i]);
            const rl_shape *s = &c->steps;
            OK(sb_tensor_view(&c->inputs[i], storage, s->ndim, s->shape, NULL, 2));
            OK(sb_tensor_view(&outputs[made++], storage, s->ndim, s->shape, NULL,
                              2 * random_below(random, 3)));
            sb_tensor_release(storage);
        }
    }
    CHECK(check_call(context, c, outputs), "valid inputs were refused");
}

/* Zeros, but for `low` at position `period`. */
static uint64_t fill_one_odd(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)random;
    const double odd = index == values->period ? values->low : 0;
    return values->dtype == SB_FLOAT32 ? bits_of((float)odd) : (uint64_t)(int64_t)odd;
}

/* One flag or action is bad. That is an error which names it, unless its step is masked. */
static bool check_bad_element(sb_context *context, sbi_random *random, call *c) {
    static const sbi_values bad[] = {
        {fill_one_odd, .low = 0.5},
        {fill_one_odd, .low = NAN},
        {fill_one_odd, .low = -1},
        {fill_one_odd, .low = 0x1p-149},
        {fill_one_odd, .low = INFINITY},
        {fill_one_odd, SB_INT8, .low = -1},
        {fill_one_odd, SB_INT32, .low = 512},
        {fill_one_odd, SB_INT64, .low = 0x1p32},
    };
    int index = (int)random_below(random, SBI_MAX_INPUTS);
    while (!c->op->inputs[index] || rl_input_of(c->op, index).content < RL_FLAG) {
        index = (int)random_below(random, SBI_MAX_INPUTS);
    }
    int64_t shape[SB_MAX_DIMS], count = 1;
    for (int axis = rl_shape_of(&c->steps, rl_input_of(c->op, index), shape); axis-- > 0;) {
        count *= shape[axis];
    }
    sbi_values values = ONE_OF(random, bad);
    values.period = (int)(ONE_IN(random, 4) ? count - 1 : random_below(random, sbi_max(count, 1)));
    sb_tensor_release(c->inputs[index]);
    c->inputs[index] = draw_input(random, c, index, &values);
    const bool valid = check_call(context, c, (sb_tensor *[SBI_MAX_OUTPUTS]){NULL});
    const char *name = c->op->inputs[index];
    CHECK(valid || strncmp(sb_last_error(), name, strlen(name)) == 0, "%s is bad, but: %s", name,
          sb_last_error());
    return valid;
}

static void sweep(const sbi_op *op, int count, uint32_t seed) {
    sbi_random random = sbi_random_seeded(seed);
    sb_context *context = new_context(1);
    int refused = 0;
    for (int round = 0; round < count; round++) {
        /* Every 32nd round is large enough for threads. */
        const rl_shape steps =
            draw_shape(&random, round % 32 == 15, strcmp(op->name, "retrace") == 0);
        call c = draw_call(&random, op, steps, (arrangement)(random_below(&random, 4) % 3));
        CHECK(check_op(&random, op->name, c.inputs, c.params, draw_arrangement(&random, &c), 0),
              "valid inputs were refused");
        select_some_path(context, &random);
        if (!test_device()) { /* its copies of host tensors never overlap */
            check_overlap(context, &random, &c);
        }
        refused += !check_bad_element(context, &random, &c);
        sbi_case_release(c.inputs);
    }
    CHECK(refused > count / 4, "only %d of %d bad calls were refused", refused, count);
    sb_context_destroy(context);
}

/* Arrays beyond the caches get the longest blocks, and results that bypass the caches. */
static void check_huge(const char *name, int64_t rows, int64_t columns, int time) {
    sbi_random random = sbi_random_seeded((uint32_t)(rows + time));
    const rl_shape steps = {.ndim = 2, .shape = {rows, columns}, .time = time, .actions = 2};
    call c = draw_call(&random, sbi_op_find(name), steps, PLAIN);
    oracle_array expected[SBI_MAX_OUTPUTS] = {0};
    CHECK(oracle_find(name)(expected, (sbi_tensors)c.inputs, c.params), "the oracle refused it");
    sb_context *context = new_context(2);
    sb_tensor *outputs[SBI_MAX_OUTPUTS] = {NULL};
    OK(sbi_op_call(c.op, context, outputs, (sbi_tensors)c.inputs, c.params));
    for (int i = 0; i < c.op->outputs; i++) {
        CHECK(memcmp(sb_tensor_data(outputs[i]), expected[i].data,
                     (size_t)(rows * columns) * sizeof(float)) == 0,
              "%s, time axis %d: output %d differs", name, time, i);
        sb_tensor_release(outputs[i]);
        free(expected[i].data);
    }
    sbi_case_release(c.inputs);
    sb_context_destroy(context);
}

int main(void) {
    for (int time = 0; time < 2 && !is_brief() && !test_device(); time++) {
        check_huge("gae", 1043, 2064, time);
        check_huge("vtrace", 521, 2064, time);
        check_huge("retrace", 8200, 80, time);
        check_huge("eligibility_traces", 70001, 32, time);
    }
    uint32_t scans = 0;
    for (; rl_scan_at(scans); scans++) {
        sweep(rl_scan_at(scans), rounds(128), scans);
    }
    CHECK(scans == 9, "there are %u scans", scans);
    sweep(sbi_op_find("normalize"), rounds(256), scans);
    return 0;
}
