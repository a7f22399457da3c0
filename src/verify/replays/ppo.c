/* The run of examples/ppo.py: PPO on eight cart-poles, whose physics is ours too. */
#include "verify/replay.h"

#include "tensor/tape.h"

enum {
    CARTS = 8,
    HORIZON = 16,
    EPOCHS = 2,
    HIDDEN = 16,
    TIME_LIMIT = 500
};

/* Each is this layer and the next. */
enum {
    ACTOR = 0,
    CRITIC = 2
};

enum {
    STATE,
    AGE
};

enum {
    STATES,
    ACTIONS,
    FOLLOWING,
    FAILED,
    TIMED_OUT,
    SERIES
};

#define REAL(value) sbi_run_real(r, value)
#define ADD(a, b) sbi_run_binary(r, a, sb_add, b)
#define SUB(a, b) sbi_run_binary(r, a, sb_subtract, b)
#define MUL(a, b) sbi_run_binary(r, a, sb_multiply, b)
#define DIV(a, b) sbi_run_binary(r, a, sb_divide, b)

static sb_tensor *fresh_carts(sbi_run *r) {
    SBI_MAKE(r, carts, sb_random_uniform, &r->generator, 2, ((int64_t[]){CARTS, 4}), -0.05, 0.05);
    return carts;
}

static void start(sbi_run *r) {
    static const int64_t sizes[4][2] = {{4, HIDDEN}, {HIDDEN, 2}, {4, HIDDEN}, {HIDDEN, 1}};
    for (int i = 0; i < 4; i++) {
        SBI_DO(r, sb_layer_linear(r->context, &r->layers[i], &r->generator, sizes[i][0],
                                  sizes[i][1], true));
    }
    sbi_run_keep(r, STATE, fresh_carts(r));
    SBI_MAKE(r, age, sb_tensor_create, SB_INT64, 2, ((int64_t[]){CARTS, 1}), NULL);
    sbi_run_keep(r, AGE, age);
}

static sb_tensor *network(sbi_run *r, int first, const sb_tensor *x) {
    return sbi_run_layer(r, first + 1, sbi_run_unary(r, sb_tanh, sbi_run_layer(r, first, x, NULL)),
                         NULL);
}

static sb_tensor *column(sbi_run *r, const sb_tensor *state, int64_t at) {
    SBI_MAKE(r, part, sb_slice, state, 1, at, at + 1, 1);
    return part;
}

static sb_tensor *push(sbi_run *r, const sb_tensor *state, const sb_tensor *right) {
    const sb_tensor *angle = column(r, state, 2), *spin = column(r, state, 3);
    const sb_tensor *sine = sbi_run_unary(r, sb_sin, angle),
                    *cosine = sbi_run_unary(r, sb_cos, angle);
    const sb_tensor *force = SUB(MUL(right, REAL(20)), REAL(10)),
                    *share = REAL(0x1.745d18p-5f); /* 0.05 / 1.1 */
    const sb_tensor *thrust =
        DIV(ADD(force, MUL(MUL(MUL(spin, spin), sine), REAL(0.05f))), REAL(1.1f));
    const sb_tensor *turning = DIV(SUB(MUL(sine, REAL(9.8f)), MUL(cosine, thrust)),
                                   SUB(REAL(0x1.555556p-1f), MUL(MUL(cosine, cosine), share)));
    const sb_tensor *rates[4] = {column(r, state, 1), SUB(thrust, MUL(MUL(turning, cosine), share)),
                                 spin, turning};
    SBI_MAKE(r, change, sb_concat, rates, 4, 1);
    return ADD(state, MUL(change, REAL(0.02f)));
}

static sb_tensor *is_beyond(sbi_run *r, const sb_tensor *state, int64_t at, float limit) {
    return sbi_run_binary(r, sbi_run_unary(r, sb_abs, column(r, state, at)), sb_greater,
                          REAL(limit));
}

static void move(sbi_run *r, const sb_tensor *record[SERIES][HORIZON], int t) {
    const sb_tensor *state = sbi_run_hold(r, sb_tensor_retain(r->data[STATE])),
                    *logits = network(r, ACTOR, state);
    SBI_MAKE(r, drawn, sb_random_categorical, &r->generator, logits);
    SBI_MAKE(r, action, sb_reshape, drawn, 2, ((int64_t[]){CARTS, 1}));
    const sb_tensor *following = push(r, state, action),
                    *age = ADD(r->data[AGE], sbi_run_integer(r, 1));
    record[STATES][t] = state;
    record[ACTIONS][t] = action;
    record[FOLLOWING][t] = following;
    record[FAILED][t] = sbi_run_binary(r, is_beyond(r, following, 0, 2.4f), sb_logical_or,
                                       is_beyond(r, following, 2, 0.2094395f));
    record[TIMED_OUT][t] = sbi_run_binary(r, age, sb_greater_equal, sbi_run_integer(r, TIME_LIMIT));
    const sb_tensor *over =
        sbi_run_binary(r, record[FAILED][t], sb_logical_or, record[TIMED_OUT][t]);
    const sb_tensor *fresh = fresh_carts(r), *zero = sbi_run_integer(r, 0);
    SBI_MAKE(r, next_state, sb_where, over, fresh, following);
    SBI_MAKE(r, next_age, sb_where, over, zero, age);
    sbi_run_keep(r, STATE, next_state);
    sbi_run_keep(r, AGE, next_age);
}

static void play(sbi_run *r, const sb_tensor *series[SERIES]) {
    const sb_tensor *record[SERIES][HORIZON];
    for (int t = 0; t < HORIZON; t++) {
        move(r, record, t);
    }
    for (int i = 0; i < SERIES; i++) {
        SBI_MAKE(r, joined, sb_concat, record[i], HORIZON, 0);
        SBI_MAKE(r, stacked, sb_reshape, joined, 3, ((int64_t[]){HORIZON, CARTS, -1}));
        series[i] = stacked;
    }
}

static sb_tensor *surprise(sbi_run *r, const sb_tensor *const *series) {
    sb_cross_entropy_options options = SB_CROSS_ENTROPY_DEFAULTS;
    options.reduction = SB_REDUCTION_NONE;
    const sb_tensor *scores = network(r, ACTOR, series[STATES]);
    SBI_MAKE(r, logits, sb_reshape, scores, 4, ((int64_t[]){HORIZON, CARTS, 1, 2}));
    SBI_MAKE(r, result, sb_cross_entropy, logits, series[ACTIONS], &options);
    return result;
}

static void step(sbi_run *r) {
    sbi_tape_set_mode(SBI_TAPE_OFF);
    const sb_tensor *series[SERIES], *reward = REAL(0.05f), *low = REAL(0.8f), *high = REAL(1.2f);
    play(r, series);
    const sb_tensor *values = network(r, CRITIC, series[STATES]),
                    *old_surprise = surprise(r, series);
    sb_rl_options options = SB_RL_DEFAULTS;
    options.time_axis = 0;
    options.truncateds = series[TIMED_OUT];
    options.next_values = network(r, CRITIC, series[FOLLOWING]);
    SBI_MAKE(r, rewards, sb_broadcast_to, reward, 3, ((int64_t[]){HORIZON, CARTS, 1}));
    SBI_MAKE(r, raw, sb_rl_gae, rewards, values, series[FAILED], &options);
    SBI_MAKE(r, advantages, sb_rl_normalize, raw, NULL);
    const sb_tensor *targets = ADD(raw, values);
    sbi_tape_set_mode(SBI_TAPE_ON);
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        const sb_tensor *ratio = sbi_run_unary(r, sb_exp, SUB(old_surprise, surprise(r, series)));
        SBI_MAKE(r, clipped, sb_clamp, ratio, low, high);
        const sb_tensor *gains =
            sbi_run_binary(r, MUL(ratio, advantages), sb_minimum, MUL(clipped, advantages));
        const sb_tensor *guesses = network(r, CRITIC, series[STATES]);
        SBI_MAKE(r, gain, sb_mean, gains, NULL);
        SBI_MAKE(r, error, sb_mse_loss, guesses, targets, SB_REDUCTION_MEAN);
        sbi_run_descend(r, SUB(error, gain));
    }
}

const sbi_replay sbi_ppo_replay = {
    "replay_100_ppo",
    SB_ADAM,
    0.01,
    start,
    step,
    "ec518a5a902a097d85f77798800af22a39a98ef826b854e0cbc1d298d71c164f",
    "35e8f57a4f4d01cce1b7507196795b20cb46b911c7e31a3be4a5863283139fdc2aaa01f9bca78b34"
    "afc4f2041f771f749d6dec6828a4272a1c81869e77fae0e9526a986cc7c9c055ed4dc2b55363f307"
    "de7d81502e3cd32778ec998258b188b0346d49b9a4bcb6d1bd04684a43e3f518689e2611fa5330b9"
    "4ad7671638155b584171c2cb72225ff352bcffab0f74ffa6da53a63f0a64c9da318aa0ba224af1c6"
    "db65848ff1c37df8a515b7403625bcd9f8679195acd5995fa15febca9323b749e837dd7fbc58fa7d"};
