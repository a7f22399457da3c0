/* RNN, GRU and LSTM. The input's products are taken for all steps at once. */
#include "graph/operators/activations.h"
#include "graph/operators/recipe.h"
#include "samebits/matmul.h"

enum {
    X,
    W,
    R,
    B,
    LENGTHS,
    INITIAL_H,
    INITIAL_C,
    PEEPHOLES
};

/* A recipe's variant is its number of gates. */
enum {
    RNN = 1,
    GRU = 3,
    LSTM = 4
};

enum {
    FORWARD,
    REVERSE,
    BOTH
};

/* One direction's parameters and state. */
typedef struct cell {
    int gates;
    int64_t size;
    sbi_curve curves[3];
    sbi_ref r, r_bias, peepholes, low, high; /* all but r may be NULL */
    sbi_ref state[2];                        /* h, and an LSTM's c */
} cell;

static int curve_count(int gates) {
    return gates == RNN ? 1 : gates - 1;
}

static sbi_ref activated(sbi_work *w, const cell *c, int curve, sbi_ref x) {
    return sbi_curve_apply(w, &c->curves[curve], c->high ? DO(w, sb_clamp, x, c->low, c->high) : x);
}

/* Gates `from` to `to` - 1 along an axis; NULL for NULL. */
static sbi_ref gates(sbi_work *w, const cell *c, sbi_ref x, int axis, int from, int to) {
    return x ? sbi_part(w, x, axis, from * c->size, to * c->size) : NULL;
}

static sbi_ref recurrence(sbi_work *w, const cell *c, sbi_ref h, int from, int to) {
    return DO(w, sb_linear, h, gates(w, c, c->r, 0, from, to), gates(w, c, c->r_bias, 0, from, to));
}

static void gru_step(sbi_work *w, cell *c, sbi_ref x) {
    const sbi_ref h = c->state[0];
    const sbi_ref both =
        activated(w, c, 0, DO(w, sb_add, gates(w, c, x, 1, 0, 2), recurrence(w, c, h, 0, 2)));
    const sbi_ref z = gates(w, c, both, 1, 0, 1), r = gates(w, c, both, 1, 1, 2);
    const sbi_ref past = sbi_flag(w, "linear_before_reset")
                             ? DO(w, sb_multiply, r, recurrence(w, c, h, 2, 3))
                             : recurrence(w, c, DO(w, sb_multiply, r, h), 2, 3);
    const sbi_ref n = activated(w, c, 1, DO(w, sb_add, gates(w, c, x, 1, 2, 3), past));
    const sbi_ref fresh = DO(w, sb_multiply, DO(w, sb_subtract, sbi_real(w, 1), z), n);
    c->state[0] = DO(w, sb_add, fresh, DO(w, sb_multiply, z, h));
}

/* Gate 0, 1 or 2: the input, output or forget gate. */
static sbi_ref lstm_gate(sbi_work *w, const cell *c, sbi_ref sums, int gate) {
    sbi_ref x = gates(w, c, sums, 1, gate, gate + 1);
    if (c->peepholes) {
        x = DO(w, sb_add, x,
               DO(w, sb_multiply, gates(w, c, c->peepholes, 0, gate, gate + 1), c->state[1]));
    }
    return activated(w, c, 0, x);
}

static void lstm_step(sbi_work *w, cell *c, sbi_ref sums) {
    const sbi_ref input = lstm_gate(w, c, sums, 0);
    const sbi_ref forget = sbi_flag(w, "input_forget") ? DO(w, sb_subtract, sbi_real(w, 1), input)
                                                       : lstm_gate(w, c, sums, 2);
    const sbi_ref news = activated(w, c, 1, gates(w, c, sums, 1, 3, 4));
    c->state[1] =
        DO(w, sb_add, DO(w, sb_multiply, forget, c->state[1]), DO(w, sb_multiply, input, news));
    c->state[0] = DO(w, sb_multiply, lstm_gate(w, c, sums, 1),
                     sbi_curve_apply(w, &c->curves[2], c->state[1]));
}

/* Advances the batch items that are `live`, or all for NULL, and returns their output. */
static sbi_ref step(sbi_work *w, cell *c, sbi_ref x, sbi_ref live) {
    const sbi_ref before[] = {c->state[0], c->state[1]};
    if (c->gates == GRU) {
        gru_step(w, c, x);
    } else {
        const sbi_ref sums = DO(w, sb_add, x, DO(w, sb_linear, before[0], c->r, c->r_bias));
        if (c->gates == LSTM) {
            lstm_step(w, c, sums);
        } else {
            c->state[0] = activated(w, c, 0, sums);
        }
    }
    for (int i = 0; live && i < 2 && before[i]; i++) {
        c->state[i] = DO(w, sb_where, live, c->state[i], before[i]);
    }
    return live ? DO(w, sb_where, live, c->state[0], sbi_real(w, 0)) : c->state[0];
}

static float next_setting(const sbi_work *w, const char *name, size_t *used, float otherwise) {
    const sbi_onnx_attribute *list = sbi_attribute(w->node, name);
    return list && *used < list->count ? list->floats[(*used)++] : otherwise;
}

/* Alphas and betas go, in order, to the activations that read one. */
static void choose_curves(const sbi_work *w, cell *c, int direction) {
    const sbi_onnx_attribute *names = sbi_attribute(w->node, "activations");
    const int count = curve_count(c->gates);
    size_t alphas = 0, betas = 0;
    for (int i = 0; i < (direction + 1) * count; i++) {
        const char *usual = i % count == 0 && c->gates != RNN ? "Sigmoid" : "Tanh";
        sbi_curve *curve = &c->curves[i % count];
        *curve = *sbi_curve_find(names && (size_t)i < names->count ? names->strings[i] : usual);
        if (curve->setting_count > 0) {
            curve->alpha = next_setting(w, "activation_alpha", &alphas, curve->alpha);
        }
        if (curve->setting_count > 1) {
            curve->beta = next_setting(w, "activation_beta", &betas, curve->beta);
        }
    }
}

static sbi_ref item(sbi_work *w, sbi_ref x, int64_t index) {
    return x ? DO(w, sb_select, x, 0, index) : NULL;
}

/* x is (time, batch, inputs), y (time, batch, size), and each of `states` (batch, size): it holds
 * the first state, and is given the last. */
static void run_direction(sbi_work *w, int direction, sbi_ref x, sbi_ref y, const sbi_ref *states) {
    cell c = {sbi_recipe_of(w)->variant, w->in[R]->view.shape[2], .state = {states[0], states[1]}};
    choose_curves(w, &c, direction);
    const sbi_ref biases = item(w, w->in[B], direction);
    c.r = sbi_typed(w, item(w, w->in[R], direction), SB_FLOAT32);
    c.r_bias = gates(w, &c, biases, 0, c.gates, 2 * c.gates);
    c.peepholes = item(w, w->in[PEEPHOLES], direction);
    c.high = sbi_attribute(w->node, "clip") ? sbi_setting(w, "clip", 0) : NULL;
    c.low = c.high ? DO(w, sb_negative, c.high) : NULL;
    const sbi_ref all =
        DO(w, sb_linear, x, item(w, w->in[W], direction), gates(w, &c, biases, 0, 0, c.gates));
    const sbi_ref lengths = sbi_trailed(w, w->in[LENGTHS], 1);
    const bool backward = direction == 1 || sbi_choice_of(w, "direction") == REVERSE;
    const size_t held = w->count;
    for (int64_t i = 0; !w->status && sb_tensor_count(all) && i < x->view.shape[0]; i++) {
        const int64_t t = backward ? x->view.shape[0] - 1 - i : i;
        const sbi_ref live = lengths ? DO(w, sb_greater, lengths, sbi_whole(w, t)) : NULL;
        sbi_store(w, item(w, y, t), step(w, &c, item(w, all, t), live));
        sbi_forget(w, held, c.state, 2);
    }
    for (int i = 0; i < 2 && states[i]; i++) {
        sbi_store(w, states[i], c.state[i]);
    }
}

static sb_status check_shapes(const sbi_work *w, const sbi_view *x, int64_t directions,
                              const int64_t *state) {
    static const char *const names[] = {"X",         "W",         "R", "B", "sequence_lens",
                                        "initial_h", "initial_c", "P"};
    const int64_t size = state[2], rows = sbi_recipe_of(w)->variant * size;
    const struct {
        int ndim;
        int64_t shape[3];
    } wanted[] = {[W] = {3, {directions, rows, x->shape[2]}},
                  [R] = {3, {directions, rows, size}},
                  [B] = {2, {directions, 2 * rows}},
                  [LENGTHS] = {1, {x->shape[1]}},
                  [INITIAL_H] = {3, {state[0], state[1], size}},
                  [INITIAL_C] = {3, {state[0], state[1], size}},
                  [PEEPHOLES] = {2, {directions, 3 * size}}};
    for (size_t i = W; i < SBI_COUNT(wanted); i++) {
        if (w->in[i] && !sbi_view_has_shape(&w->in[i]->view, wanted[i].ndim, wanted[i].shape)) {
            return SBI_FAIL(SB_ERROR_VALUE, "%s has shape %s, but must have %s", names[i],
                            SBI_SHAPE(&w->in[i]->view),
                            sbi_shape_text(wanted[i].ndim, wanted[i].shape).text);
        }
    }
    return sbi_input_takes(w, LENGTHS, INTEGERS);
}

/* With layout 1, the batch axis comes first in X, Y and the states. */
static sbi_ref recurrent(sbi_work *w) {
    const bool batch_first = sbi_flag(w, "layout");
    EXPECT(w, w->in[X]->view.ndim == 3 && w->in[R]->view.ndim == 3, "X and R must have 3 axes");
    const sbi_ref x = DO(w, sb_transpose, w->in[X], 0, batch_first);
    NEED_MADE(w, x);
    const int directions = sbi_choice_of(w, "direction") == BOTH ? 2 : 1;
    const int64_t time = x->view.shape[0], batch = x->view.shape[1];
    const int64_t size = sbi_attribute_int(w->node, "hidden_size", w->in[R]->view.shape[2]);
    const int64_t state[] = {batch_first ? batch : directions, batch_first ? directions : batch,
                             size};
    NEED(w, check_shapes(w, &x->view, directions, state));
    const sbi_ref y =
        DO(w, sb_tensor_create, SB_FLOAT32, 4, ((int64_t[]){time, directions, batch, size}), NULL);
    sbi_ref states[2] = {0};
    for (size_t i = 0; i < (sbi_recipe_of(w)->variant == LSTM ? 2 : 1); i++) {
        states[i] = DO(w, sb_tensor_create, SB_FLOAT32, 3, state, NULL);
        if (w->in[INITIAL_H + i]) {
            sbi_store(w, states[i], w->in[INITIAL_H + i]);
        }
    }
    for (int d = 0; d < directions; d++) {
        const sbi_ref own[] = {DO(w, sb_select, states[0], batch_first, d),
                               states[1] ? DO(w, sb_select, states[1], batch_first, d) : NULL};
        run_direction(w, d, x, DO(w, sb_select, y, 1, d), own);
    }
    for (size_t i = 0; i < 2 && states[i]; i++) {
        sbi_give(w, 1 + i, sbi_typed(w, states[i], w->in[X]->view.dtype));
    }
    return batch_first ? PERMUTED(w, y, 2, 0, 1, 3) : y;
}

static sb_status check_activations(const sbi_onnx_node *node) {
    const sbi_onnx_attribute *names = sbi_attribute(node, "activations");
    for (size_t i = 0; names && i < names->count; i++) {
        if (!sbi_curve_find(names->strings[i])) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED, "there is no activation '%.60s'",
                            names->strings[i]);
        }
    }
    return SB_OK;
}

#define RECURRENT(gates_, more)                                                                    \
    recurrent, .variant = (gates_), .takes = FLOATS, .apart = SBI_INPUT_BIT(LENGTHS),              \
               .check = check_activations,                                                         \
               .rules = "direction=forward|reverse|bidirectional hidden_size=1.. layout=0..1",     \
               ATTRIBUTES("activation_alpha:F activation_beta:F activations:S clip:f direction:s " \
                          "hidden_size:i layout:i" more)

static const sbi_recipe recipes[] = {
    OPERATOR("RNN", 7, 3, 6, 2, RECURRENT(RNN, "")),
    OPERATOR("GRU", 7, 3, 6, 2, RECURRENT(GRU, " linear_before_reset:i")),
    OPERATOR("LSTM", 7, 3, 8, 3, RECURRENT(LSTM, " input_forget:i")),
};

FAMILY(recurrent, recipes);
