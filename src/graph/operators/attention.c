/* Attention, and rotary embedding from given sines and cosines. */
#include "samebits/attention.h"

#include <math.h>

#include "graph/operators/recipe.h"
#include "graph/operators/reductions.h"
#include "samebits/index.h"
#include "samebits/matmul.h"
#include "samebits/softmax.h"

enum {
    Q,
    K,
    V,
    MASK,
    PAST_KEY,
    PAST_VALUE,
    LENGTHS
};

/* (batch, heads, time, dim), from that or from (batch, time, heads * dim). */
static sbi_ref with_heads(sbi_work *w, sbi_ref x, const char *attribute) {
    const int64_t *s = x->view.shape, heads = sbi_attribute_int(w->node, attribute, 0);
    if (x->view.ndim == 4) {
        return x;
    }
    EXPECT(w, x->view.ndim == 3 && heads > 0 && s[2] % heads == 0,
           "an input has shape %s, but must have 4 axes, or 3 and a last size that %s divides",
           SBI_SHAPE(&x->view), attribute);
    return PERMUTED(w, RESHAPED(w, x, s[0], s[1], heads, s[2] / heads), 0, 2, 1, 3);
}

/* The way back, if input 0 had 3 axes. */
static sbi_ref as_given(sbi_work *w, sbi_ref y) {
    if (!y || w->in[0]->view.ndim == 4) {
        return y;
    }
    const int64_t *s = y->view.shape;
    return RESHAPED(w, PERMUTED(w, y, 0, 2, 1, 3), s[0], s[2], s[1] * s[3]);
}

static sbi_ref both(sbi_work *w, sbi_ref a, sbi_ref b) {
    return a ? DO(w, sb_logical_and, a, b) : b;
}

/* A short mask hides the keys past its end. */
static void set_mask(sbi_work *w, sb_attention_options *o, int64_t keys) {
    sbi_ref mask = w->in[MASK];
    if (!mask) {
        return;
    }
    const int last = mask->view.ndim - 1;
    const bool is_bool = mask->view.dtype == SB_BOOL;
    mask = is_bool ? mask : sbi_typed(w, mask, SB_FLOAT32);
    if (mask && last >= 0 && mask->view.shape[last] < keys) {
        int64_t widths[2 * SB_MAX_DIMS] = {0};
        widths[2 * last + 1] = keys - mask->view.shape[last];
        mask = DO(w, sb_pad, mask, is_bool ? NULL : sbi_real(w, -INFINITY), widths);
    }
    *(is_bool ? &o->mask : &o->bias) = mask;
}

/* Adds causality, the windows and the valid lengths to the mask. */
static void limit_sight(sbi_work *w, sb_attention_options *o, int64_t queries, int64_t keys) {
    const int64_t left = sbi_attribute_int(w->node, "left_window_size", -1);
    const int64_t right =
        sbi_flag(w, "is_causal") ? 0 : sbi_attribute_int(w->node, "right_window_size", -1);
    if (left < 0 && right < 0 && !w->in[LENGTHS]) {
        return;
    }
    const sbi_ref key = sbi_count_up(w, keys);
    sbi_ref offset = sbi_whole(w, w->in[PAST_KEY] ? w->in[PAST_KEY]->view.shape[2] : 0);
    if (w->in[LENGTHS]) {
        const sbi_ref lengths = RESHAPED(w, w->in[LENGTHS], w->in[Q]->view.shape[0], 1, 1, 1);
        o->mask = both(w, o->mask, DO(w, sb_less, key, lengths));
        offset = DO(w, sb_subtract, lengths, sbi_whole(w, queries));
    }
    const sbi_ref own = DO(w, sb_add, sbi_trailed(w, sbi_count_up(w, queries), 1), offset);
    if (left >= 0) {
        o->mask = both(w, o->mask,
                       DO(w, sb_greater_equal, key, DO(w, sb_subtract, own, sbi_whole(w, left))));
    }
    if (right >= 0) {
        o->mask =
            both(w, o->mask, DO(w, sb_less_equal, key, DO(w, sb_add, own, sbi_whole(w, right))));
    }
}

/* Each head's a @ b, where runs of a's heads share one of b's. */
static sbi_ref by_heads(sbi_work *w, sbi_ref a, sbi_ref b) {
    NEED_MADE(w, a);
    const int64_t *s = a->view.shape, groups = b->view.shape[1];
    const sbi_ref runs = RESHAPED(w, a, s[0], groups, s[1] / sbi_max(groups, 1), s[2], s[3]);
    return RESHAPED(w, DO(w, sb_matmul, runs, sbi_unsqueezed(w, b, 2)), s[0], s[1], s[2],
                    b->view.shape[3]);
}

/* The probabilities, as a whole matrix. The fourth output is one of the stages on the way. */
static sbi_ref probabilities(sbi_work *w, sbi_ref q, sbi_ref k, const sb_attention_options *o) {
    const double dim = (double)sbi_max(q->view.shape[3], 1);
    const sbi_ref scale = sbi_real(w, (float)(o->has_scale ? o->scale : 1 / __builtin_sqrt(dim)));
    sbi_ref stages[4], s = DO(w, sb_multiply, by_heads(w, q, DO(w, sb_transpose, k, 2, 3)), scale);
    NEED_MADE(w, s);
    const int64_t *shape = s->view.shape;
    stages[0] = s;
    if (sbi_attribute_float(w->node, "softcap", 0) > 0) {
        const sbi_ref cap = sbi_setting(w, "softcap", 0);
        s = DO(w, sb_multiply, DO(w, sb_tanh, DO(w, sb_divide, s, cap)), cap);
    }
    stages[1] = s;
    const sbi_ref hidden = sbi_real(w, -INFINITY);
    s = o->bias ? DO(w, sb_add, s, DO(w, sb_broadcast_to, o->bias, 4, shape)) : s;
    s = o->mask ? DO(w, sb_where, DO(w, sb_broadcast_to, o->mask, 4, shape), s, hidden) : s;
    stages[2] = s;
    const sbi_ref sees = sbi_reduced(w, sb_any, DO(w, sb_not_equal, s, hidden), 3, 4, true);
    stages[3] = DO(w, sb_where, sees, DO(w, sb_softmax, s, 3), sbi_real(w, 0));
    if (sbi_node_wants(w->run, 3)) {
        const sbi_ref stage = stages[sbi_attribute_int(w->node, "qk_matmul_output_mode", 0)];
        sbi_give(w, 3, sbi_typed(w, stage, q->view.dtype));
    }
    return stages[3];
}

static sbi_ref with_past(sbi_work *w, size_t input) {
    const sbi_ref past = w->in[input + PAST_KEY - K];
    sbi_ref x = with_heads(w, w->in[input], "kv_num_heads");
    x = past ? sbi_joined(w, past, x, 2) : x;
    sbi_give(w, input, x);
    return x;
}

static sbi_ref attention(sbi_work *w) {
    EXPECT(w, !w->in[PAST_KEY] == !w->in[PAST_VALUE] && !(w->in[PAST_KEY] && w->in[LENGTHS]),
           "past_key and past_value go together, and not with nonpad_kv_seqlen");
    NEED(w, sbi_input_takes(w, LENGTHS, INTEGERS));
    const sbi_ref q = with_heads(w, w->in[Q], "q_num_heads");
    const sbi_ref k = with_past(w, K), v = with_past(w, V);
    EXPECT(w, !w->in[PAST_KEY] || w->in[PAST_KEY]->view.ndim == 4, "past_key must have 4 axes");
    const int64_t queries = q->view.shape[2], keys = k->view.shape[2];
    const bool capped = sbi_attribute_float(w->node, "softcap", 0) > 0;
    const bool spelled_out = capped || sbi_node_wants(w->run, 3);
    sb_attention_options o = {sizeof o, .scale = sbi_attribute_float(w->node, "scale", 0),
                              .has_scale = sbi_attribute(w->node, "scale") != NULL};
    set_mask(w, &o, keys);
    const int64_t past = w->in[PAST_KEY] ? w->in[PAST_KEY]->view.shape[2] : 0;
    /* The operation's own causality gives the bits of a mask, and stores none. */
    if (sbi_flag(w, "is_causal") && !spelled_out && !w->in[LENGTHS] &&
        (past == 0 || past == keys - queries)) {
        o.causal = true;
        o.top_left = past == 0;
        o.window = sbi_attribute_int(w->node, "left_window_size", -1) + 1;
    } else {
        limit_sight(w, &o, queries, keys);
    }
    const sbi_ref p = spelled_out ? probabilities(w, q, k, &o) : NULL;
    return as_given(w, capped ? by_heads(w, p, v) : DO(w, sb_attention, q, k, v, &o));
}

/* Sines or cosines as (batch, 1, time, pairs). */
static sbi_ref angles(sbi_work *w, size_t input, const int64_t *shape) {
    const sbi_ref cache = w->in[input], positions = w->in[3];
    const sbi_view *c = &cache->view;
    EXPECT(w, c->ndim == (positions ? 2 : 3) && c->shape[c->ndim - 1] == shape[2],
           "a cache has shape %s, but must have %d axes and a last size of %" PRId64, SBI_SHAPE(c),
           positions ? 2 : 3, shape[2]);
    const sbi_ref rows = positions ? DO(w, sb_embedding, positions, cache, NULL) : cache;
    return sbi_unsqueezed(w, DO(w, sb_broadcast_to, rows, 3, shape), 1);
}

static sbi_ref rotary(sbi_work *w) {
    const sbi_ref x = with_heads(w, w->in[0], "num_heads");
    NEED_MADE(w, x);
    const int64_t *s = x->view.shape, given = sbi_attribute_int(w->node, "rotary_embedding_dim", 0);
    const int64_t turning = given ? given : s[3], pairs = turning / 2;
    EXPECT(w, turning % 2 == 0 && turning <= s[3],
           "%" PRId64 " elements are to turn, but that must be even and at most %" PRId64, turning,
           s[3]);
    const int64_t shape[] = {s[0], s[2], pairs};
    const sbi_ref cos = angles(w, 1, shape), sin = angles(w, 2, shape);
    const bool interleaved = sbi_flag(w, "interleaved");
    const int64_t step = interleaved ? 2 : 1, gap = interleaved ? 1 : pairs, stop = pairs * step;
    const sbi_ref a = DO(w, sb_slice, x, 3, 0, stop, step),
                  b = DO(w, sb_slice, x, 3, gap, gap + stop, step);
    const sbi_ref y = DO(w, sb_copy, x);
    sbi_store(w, DO(w, sb_slice, y, 3, 0, stop, step),
              DO(w, sb_subtract, DO(w, sb_multiply, a, cos), DO(w, sb_multiply, b, sin)));
    sbi_store(w, DO(w, sb_slice, y, 3, gap, gap + stop, step),
              DO(w, sb_add, DO(w, sb_multiply, b, cos), DO(w, sb_multiply, a, sin)));
    return as_given(w, y);
}

static const sbi_recipe recipes[] = {
    OPERATOR("Attention", 23, 3, 7, 4, attention, .takes = FLOATS,
             .apart = SBI_INPUT_BIT(V) | SBI_INPUT_BIT(MASK) | FROM(PAST_VALUE),
             ATTRIBUTES("is_causal:i kv_num_heads:i left_window_size:i q_num_heads:i "
                        "qk_matmul_output_mode:i right_window_size:i scale:f softcap:f "
                        "softmax_precision:i"),
             .rules = "kv_num_heads=0.. q_num_heads=0.. left_window_size=-1.. "
                      "right_window_size=-1.. qk_matmul_output_mode=0..3"),
    OPERATOR("RotaryEmbedding", 23, 3, 4, 1, rotary, .takes = FLOATS, .apart = FROM(3),
             ATTRIBUTES("interleaved:i num_heads:i rotary_embedding_dim:i"),
             .rules = "num_heads=0.. rotary_embedding_dim=0.."),
};

FAMILY(attention, recipes);
