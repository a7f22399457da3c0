#include "graph/operators/activations.h"

#include "graph/operators/recipe.h"

#define CURVE(name) static sbi_ref name(sbi_work *w, sbi_ref x, float alpha, float beta)

CURVE(affine) {
    return DO(w, sb_add, DO(w, sb_multiply, x, sbi_real(w, alpha)), sbi_real(w, beta));
}

/* PyTorch exports its own hardsigmoid with these settings. */
CURVE(hard_sigmoid) {
    if (alpha == 0x1.555556p-3f && beta == 0.5f) {
        return DO(w, sb_hardsigmoid, x);
    }
    return DO(w, sb_clamp, affine(w, x, alpha, beta), sbi_real(w, 0), sbi_real(w, 1));
}

CURVE(scaled_tanh) {
    const sbi_ref inner = DO(w, sb_tanh, DO(w, sb_multiply, x, sbi_real(w, beta)));
    return DO(w, sb_multiply, inner, sbi_real(w, alpha));
}

CURVE(leaky_relu) {
    (void)beta;
    return DO(w, sb_leaky_relu, x, sbi_real(w, alpha));
}

CURVE(elu) {
    (void)beta;
    return DO(w, sb_elu, x, sbi_real(w, alpha));
}

CURVE(thresholded_relu) {
    (void)beta;
    return DO(w, sb_where, DO(w, sb_greater, x, sbi_real(w, alpha)), x, sbi_real(w, 0));
}

CURVE(softsign) {
    (void)alpha;
    (void)beta;
    return DO(w, sb_divide, x, DO(w, sb_add, DO(w, sb_abs, x), sbi_real(w, 1)));
}

static const sbi_curve curves[] = {
    {"Sigmoid", .plain = sb_sigmoid},
    {"Tanh", .plain = sb_tanh},
    {"Relu", .plain = sb_relu},
    {"Softplus", .plain = sb_softplus},
    {"Softsign", .apply = softsign},
    {"LeakyRelu", 1, 0.01f, .apply = leaky_relu},
    {"Elu", 1, 1, .apply = elu},
    {"ThresholdedRelu", 1, 1, .apply = thresholded_relu},
    {"HardSigmoid", 2, 0.2f, 0.5f, .apply = hard_sigmoid},
    {"Affine", 2, 1, 0, .apply = affine},
    {"ScaledTanh", 2, 1, 1, .apply = scaled_tanh},
};

/* `name` is all letters. */
static bool spells(const char *text, const char *name) {
    for (; *name && (*text | ' ') == (*name | ' '); name++) {
        text++;
    }
    return !*name && !*text;
}

const sbi_curve *sbi_curve_find(const char *name) {
    for (size_t i = 0; i < SBI_COUNT(curves); i++) {
        if (spells(name, curves[i].name)) {
            return &curves[i];
        }
    }
    return NULL;
}

sbi_ref sbi_curve_apply(sbi_work *w, const sbi_curve *curve, sbi_ref x) {
    return curve->plain ? DO(w, curve->plain, x) : curve->apply(w, x, curve->alpha, curve->beta);
}

static sbi_ref by_name(sbi_work *w) {
    const sbi_curve *curve = sbi_curve_find(w->run->op->name);
    return curve->apply(w, w->in[0], sbi_attribute_float(w->node, "alpha", curve->alpha),
                        sbi_attribute_float(w->node, "beta", curve->beta));
}

static sbi_ref selu(sbi_work *w) {
    const sbi_ref inner = DO(w, sb_elu, w->in[0], sbi_setting(w, "alpha", 0x1.ac5afap0f));
    return DO(w, sb_multiply, inner, sbi_setting(w, "gamma", 0x1.0cfabep0f));
}

static sbi_ref celu(sbi_work *w) {
    const sbi_ref x = w->in[0], alpha = sbi_setting(w, "alpha", 1);
    const sbi_ref below = DO(w, sb_multiply, alpha, DO(w, sb_expm1, DO(w, sb_divide, x, alpha)));
    return DO(w, sb_where, DO(w, sb_greater, x, sbi_real(w, 0)), x, below);
}

static sbi_ref prelu(sbi_work *w) {
    const sbi_ref x = w->in[0];
    const sbi_ref slope = DO(w, sb_broadcast_to, w->in[1], x->view.ndim, x->view.shape);
    if (sbi_holds_floats(x)) {
        return DO(w, sb_leaky_relu, x, slope);
    }
    return DO(w, sb_where, DO(w, sb_less, x, sbi_whole(w, 0)), DO(w, sb_multiply, x, slope), x);
}

static sbi_ref shrink(sbi_work *w) {
    const sbi_ref x = w->in[0], bias = sbi_setting(w, "bias", 0);
    const float limit = sbi_attribute_float(w->node, "lambd", 0.5f);
    const sbi_ref above = DO(w, sb_greater, x, sbi_real(w, limit));
    const sbi_ref rest = DO(w, sb_where, above, DO(w, sb_subtract, x, bias), sbi_real(w, 0));
    return DO(w, sb_where, DO(w, sb_less, x, sbi_real(w, -limit)), DO(w, sb_add, x, bias), rest);
}

/* SwiGLU and GeGLU multiply the activation by their second input. */
static sbi_ref gated(sbi_work *w, sbi_ref gate) {
    const sbi_ref a = w->in[0], b = w->in[1];
    if (!b) {
        return gate;
    }
    EXPECT(w, sbi_view_has_shape(&b->view, a->view.ndim, a->view.shape),
           "A has shape %s and B has %s, but they must be equal", SBI_SHAPE(&a->view),
           SBI_SHAPE(&b->view));
    return DO(w, sb_multiply, gate, b);
}

static sbi_ref gelu(sbi_work *w) {
    return gated(w, DO(w, sbi_choice_of(w, "approximate") ? sb_gelu_tanh : sb_gelu, w->in[0]));
}

static sbi_ref swish(sbi_work *w) {
    const sbi_ref x = w->in[0];
    if (sbi_attribute_float(w->node, "alpha", 1) == 1) {
        return gated(w, DO(w, sb_silu, x));
    }
    const sbi_ref scaled = DO(w, sb_multiply, x, sbi_setting(w, "alpha", 1));
    return gated(w, DO(w, sb_multiply, x, DO(w, sb_sigmoid, scaled)));
}

#define GELU gelu, .takes = FLOATS, ATTRIBUTES("approximate:s"), .rules = "approximate=none|tanh"

static const sbi_recipe recipes[] = {
    OPERATOR("Softsign", 1, 1, 1, 1, by_name, .takes = FLOATS),
    OPERATOR("LeakyRelu", 6, 1, 1, 1, by_name, .takes = FLOATS, ATTRIBUTES("alpha:f")),
    OPERATOR("Elu", 6, 1, 1, 1, by_name, .takes = FLOATS, ATTRIBUTES("alpha:f")),
    OPERATOR("ThresholdedRelu", 10, 1, 1, 1, by_name, .takes = FLOATS, ATTRIBUTES("alpha:f")),
    OPERATOR("HardSigmoid", 6, 1, 1, 1, by_name, .takes = FLOATS, ATTRIBUTES("alpha:f beta:f")),
    OPERATOR("Selu", 6, 1, 1, 1, selu, .takes = FLOATS, ATTRIBUTES("alpha:f gamma:f")),
    OPERATOR("Celu", 12, 1, 1, 1, celu, .takes = FLOATS, ATTRIBUTES("alpha:f")),
    OPERATOR("PRelu", 7, 2, 2, 1, prelu, .takes = NUMBERS),
    OPERATOR("Shrink", 9, 1, 1, 1, shrink, .takes = NUMBERS, ATTRIBUTES("bias:f lambd:f")),
    OPERATOR("Gelu", 20, 1, 1, 1, GELU),
    OPERATOR("GeGLU", 29, 2, 2, 1, GELU),
    OPERATOR("Swish", 24, 1, 1, 1, swish, .takes = FLOATS, ATTRIBUTES("alpha:f")),
    OPERATOR("SwiGLU", 28, 2, 2, 1, swish, .takes = FLOATS, ATTRIBUTES("alpha:f")),
};

FAMILY(activation, recipes);
