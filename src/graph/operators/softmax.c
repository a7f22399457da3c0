#include "graph/operators/softmax.h"

#include "graph/operators/recipe.h"
#include "graph/operators/reductions.h"
#include "samebits/softmax.h"

/* sb_log_softmax gives 0 to a class whose rivals are too small to move a sum of 1. ONNX asks for
 * what is left there, which is minus their total probability. */
sbi_ref sbi_log_probabilities(sbi_work *w, sbi_ref x, int axis) {
    const sbi_ref y = DO(w, sb_log_softmax, x, axis), zero = sbi_real(w, 0);
    const sbi_ref rivals = DO(w, sb_where, y, DO(w, sb_exp, y), zero);
    const sbi_ref total = sbi_reduced(w, sb_sum, rivals, axis, axis + 1, true);
    return DO(w, sb_where, y, y, DO(w, sb_subtract, zero, total));
}

static sbi_ref hardmax(sbi_work *w, sbi_ref x, int axis) {
    if (!x || sb_tensor_count(x) == 0) {
        return x;
    }
    const sbi_ref places = sbi_count_up(w, x->view.shape[axis]);
    return DO(w, sb_equal, sbi_reduced(w, sb_argmax, x, axis, axis + 1, true),
              sbi_trailed(w, places, x->view.ndim - 1 - axis));
}

enum {
    SOFT,
    LOG,
    HARD
};

static sbi_ref along(sbi_work *w, sbi_ref x, int axis) {
    const int variant = sbi_recipe_of(w)->variant;
    return variant == SOFT  ? DO(w, sb_softmax, x, axis)
           : variant == LOG ? sbi_log_probabilities(w, x, axis)
                            : hardmax(w, x, axis);
}

/* Before opset 13, a row is all the axes from `axis` on. */
static sbi_ref softmax(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    const bool flattens = w->node->opset < 13;
    int axis;
    NEED(w, sbi_axis(w, flattens ? 1 : -1, x->ndim, &axis));
    if (!flattens || axis == x->ndim - 1) {
        return along(w, w->in[0], axis);
    }
    const sbi_ref rows =
        RESHAPED(w, w->in[0], sbi_volume(x, 0, axis), sbi_volume(x, axis, x->ndim));
    return DO(w, sb_reshape, along(w, rows, 1), x->ndim, x->shape);
}

#define ROWS softmax, .takes = FLOATS, ATTRIBUTES("axis:i")

static const sbi_recipe recipes[] = {
    OPERATOR("Softmax", 1, 1, 1, 1, ROWS, .variant = SOFT),
    OPERATOR("LogSoftmax", 1, 1, 1, 1, ROWS, .variant = LOG),
    OPERATOR("Hardmax", 1, 1, 1, 1, ROWS, .variant = HARD),
};

FAMILY(softmax, recipes);
