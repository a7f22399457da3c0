/* The negative log-likelihood of classes along axis 1. */
#include "graph/operators/recipe.h"
#include "graph/operators/softmax.h"
#include "samebits/index.h"

static sbi_ref likelihood(sbi_work *w, sbi_ref x) {
    const sbi_ref target = w->in[1], weight = w->in[2], zero = sbi_real(w, 0);
    NEED(w, sbi_input_takes(w, 1, INTEGERS));
    bool fits = target->view.ndim >= 1 && target->view.ndim == x->view.ndim - 1 &&
                (!weight || sbi_view_has_shape(&weight->view, 1, &x->view.shape[1]));
    for (int axis = 0; fits && axis < target->view.ndim; axis++) {
        fits = target->view.shape[axis] == x->view.shape[axis + (axis > 0)];
    }
    EXPECT(w, fits, "the input has shape %s, so the target must lack axis 1, and a weight have it",
           SBI_SHAPE(&x->view));
    const sbi_onnx_attribute *ignored = sbi_attribute(w->node, "ignore_index");
    const sbi_ref counted = ignored ? DO(w, sb_not_equal, target, sbi_whole(w, ignored->i))
                                    : DO(w, sb_equal, target, target);
    const sbi_ref classes = DO(w, sb_where, counted, target, sbi_whole(w, 0));
    const sbi_ref picked = DO(w, sb_gather, x, sbi_unsqueezed(w, classes, 1), 1);
    const sbi_ref own = weight ? DO(w, sb_take, weight, classes, 0) : sbi_real(w, 1);
    const sbi_ref terms =
        DO(w, sb_multiply, own, DO(w, sb_subtract, zero, DO(w, sb_select, picked, 1, 0)));
    const sbi_ref losses = DO(w, sb_where, counted, terms, zero);
    const int reduction = sbi_choice_of(w, "reduction");
    if (reduction == SB_REDUCTION_NONE) {
        return losses;
    }
    const sbi_ref total = DO(w, sb_sum, losses, NULL);
    if (reduction == SB_REDUCTION_SUM) {
        return total;
    }
    return DO(w, sb_divide, total, DO(w, sb_sum, DO(w, sb_where, counted, own, zero), NULL));
}

static sbi_ref negative_log_likelihood(sbi_work *w) {
    return likelihood(w, w->in[0]);
}

static sbi_ref cross_entropy(sbi_work *w) {
    const sbi_ref logs = sbi_log_probabilities(w, w->in[0], 1);
    sbi_give(w, 1, sbi_typed(w, logs, w->in[0]->view.dtype));
    return likelihood(w, logs);
}

#define LOSS                                                                                       \
    .takes = FLOATS, .apart = SBI_INPUT_BIT(1), ATTRIBUTES("ignore_index:i reduction:s"),          \
    .rules = "reduction=mean|sum|none"

static const sbi_recipe recipes[] = {
    OPERATOR("NegativeLogLikelihoodLoss", 12, 2, 3, 1, negative_log_likelihood, LOSS),
    OPERATOR("SoftmaxCrossEntropyLoss", 12, 2, 3, 2, cross_entropy, LOSS),
};

FAMILY(loss, recipes);
