/* Operators that draw random numbers, each in one draw from the node's generator. */
#include "graph/operators/recipe.h"

/* The shape and type of the input, if there is one, and else of the attributes. */
static sb_status result_layout(const sbi_work *w, sbi_ints *shape, sb_dtype *dtype) {
    SBI_TRY(sbi_attribute_ints(w->node, "shape", shape));
    *dtype = w->in[0] ? w->in[0]->view.dtype : SB_FLOAT32;
    for (; w->in[0] && shape->count < w->in[0]->view.ndim; shape->count++) {
        shape->at[shape->count] = w->in[0]->view.shape[shape->count];
    }
    SBI_TRY(sbi_type_setting(w, "dtype", dtype));
    if (!sbi_dtype_is_float(*dtype)) {
        return SBI_FAIL(SB_ERROR_TYPE, "dtype is %s, but must be a float", sb_dtype_name(*dtype));
    }
    return SB_OK;
}

static sbi_ref uniform(sbi_work *w) {
    sbi_ints shape;
    sb_dtype dtype = SB_FLOAT32;
    NEED(w, result_layout(w, &shape, &dtype));
    sb_generator generator = sbi_node_generator(w->run);
    const sbi_ref y =
        DO(w, sb_random_uniform, &generator, shape.count, shape.at,
           sbi_attribute_float(w->node, "low", 0), sbi_attribute_float(w->node, "high", 1));
    return sbi_typed(w, y, dtype);
}

static sbi_ref normal(sbi_work *w) {
    sbi_ints shape;
    sb_dtype dtype = SB_FLOAT32;
    NEED(w, result_layout(w, &shape, &dtype));
    sb_generator generator = sbi_node_generator(w->run);
    const sbi_ref y =
        DO(w, sb_random_normal, &generator, shape.count, shape.at,
           sbi_attribute_float(w->node, "mean", 0), sbi_attribute_float(w->node, "scale", 1));
    return sbi_typed(w, y, dtype);
}

/* Where the uniforms of x's shape lie below p. */
static sbi_ref below(sbi_work *w, sb_generator generator, const sbi_view *x, sbi_ref p) {
    return DO(w, sb_less, DO(w, sb_random_uniform, &generator, x->ndim, x->shape, 0, 1), p);
}

static sbi_ref bernoulli(sbi_work *w) {
    const sbi_ref p = w->in[0];
    sb_dtype dtype = p->view.dtype;
    NEED(w, sbi_type_setting(w, "dtype", &dtype));
    return sbi_typed(w, below(w, sbi_node_generator(w->run), &p->view, p), dtype);
}

static sbi_ref multinomial(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    EXPECT(w, x->ndim == 2, "the input has shape %s, but must be (batch, classes)", SBI_SHAPE(x));
    sb_dtype dtype = SB_INT32;
    NEED(w, sbi_type_setting(w, "dtype", &dtype));
    const int64_t shape[] = {x->shape[0], sbi_attribute_int(w->node, "sample_size", 1),
                             x->shape[1]};
    const sbi_ref logits = DO(w, sb_broadcast_to, sbi_unsqueezed(w, w->in[0], 1), 3, shape);
    sb_generator generator = sbi_node_generator(w->run);
    return sbi_typed(w, DO(w, sb_random_categorical, &generator, logits), dtype);
}

/* Before opset 10, the mask has the input's type. */
static sbi_ref dropout(sbi_work *w) {
    const sbi_ref x = w->in[0];
    int64_t training = 0;
    float ratio = 0.5f;
    NEED(w, sbi_node_int(w->run, 2, &training));
    if (!training) {
        if (sbi_node_wants(w->run, 1)) {
            const sbi_ref kept =
                sbi_typed(w, sbi_whole(w, 1), w->node->opset < 10 ? x->view.dtype : SB_BOOL);
            sbi_give(w, 1, DO(w, sb_broadcast_to, kept, x->view.ndim, x->view.shape));
        }
        return x;
    }
    NEED(w, sbi_input_takes(w, 0, FLOATS));
    NEED(w, sbi_node_float(w->run, 1, &ratio));
    sb_generator generator = sbi_node_generator(w->run);
    if (sbi_node_wants(w->run, 1)) {
        sbi_give(w, 1, DO(w, sb_logical_not, below(w, generator, &x->view, sbi_real(w, ratio))));
    }
    return sbi_typed(w, DO(w, sb_dropout, &generator, x, ratio), x->view.dtype);
}

#define DRAWS .op.flags = SBI_OPERATOR_RANDOM
#define UNIFORM(more)                                                                              \
    uniform, DRAWS, ATTRIBUTES("dtype:i high:f low:f seed:f" more), .rules = "dtype=type shape=0.."
#define NORMAL(more)                                                                               \
    normal, DRAWS, ATTRIBUTES("dtype:i mean:f scale:f seed:f" more), .rules = "dtype=type shape=0.."

static const sbi_recipe recipes[] = {
    OPERATOR("RandomUniform", 1, 0, 0, 1, UNIFORM(" shape:I!")),
    OPERATOR("RandomUniformLike", 1, 1, 1, 1, UNIFORM("")),
    OPERATOR("RandomNormal", 1, 0, 0, 1, NORMAL(" shape:I!")),
    OPERATOR("RandomNormalLike", 1, 1, 1, 1, NORMAL("")),
    OPERATOR("Bernoulli", 15, 1, 1, 1, bernoulli, DRAWS, .takes = FLOATS, .own_type = true,
             ATTRIBUTES("dtype:i seed:f"), .rules = "dtype=type"),
    OPERATOR("Multinomial", 7, 1, 1, 1, multinomial, DRAWS, .takes = FLOATS, .own_type = true,
             ATTRIBUTES("dtype:i sample_size:i seed:f"), .rules = "dtype=6..7 sample_size=0.."),
    OPERATOR("Dropout", 7, 1, 1, 2, dropout, ATTRIBUTES("ratio:f")),
    OPERATOR("Dropout", 12, 1, 3, 2, dropout, DRAWS, ATTRIBUTES("seed:i"), READS(FROM(1))),
};

FAMILY(random, recipes);
