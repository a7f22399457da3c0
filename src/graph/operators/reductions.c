/* Reductions over a list of axes, and running ones along one. */
#include "graph/operators/reductions.h"

#include <math.h>

#include "graph/operators/recipe.h"
#include "graph/operators/unsigned.h"
#include "samebits/softmax.h"

sbi_ref sbi_reduced(sbi_work *w, sb_reducer *reducer, sbi_ref x, int from, int to, bool keepdims) {
    int axes[SB_MAX_DIMS] = {0};
    for (int axis = from; axis < to; axis++) {
        axes[axis - from] = axis;
    }
    const sb_reduce_options options = {sizeof options, axes, to - from, keepdims};
    return DO(w, reducer, x, &options);
}

/* The extreme of no elements is the other end of the type's range. */
static sbi_ref extreme(sbi_work *w, sbi_ref x, const sb_reduce_options *options, int64_t count) {
    sb_reducer *const reducer = sbi_recipe_of(w)->reducer;
    if (count) {
        return sbi_unordered(w, DO(w, reducer, sbi_ordered(w, x), options), x);
    }
    const sbi_ref shaped = DO(w, sb_any, x, options);
    NEED_MADE(w, shaped);
    const float least = x->view.dtype == SB_BOOL ? 0 : -INFINITY;
    const sbi_ref end =
        sbi_typed(w, sbi_real(w, reducer == sb_max ? least : INFINITY), x->view.dtype);
    return DO(w, sb_broadcast_to, end, shaped->view.ndim, shaped->view.shape);
}

enum {
    PLAIN,
    EXTREME,
    MEAN,
    L1,
    L2,
    SQUARES,
    LOG_SUM
};

static sbi_ref reduce_by(sbi_work *w, const sb_reduce_options *options, int64_t count) {
    const sbi_ref x = sbi_as_signed(w, w->in[0]);
    const bool floats = sbi_holds_floats(x);
    switch (sbi_recipe_of(w)->variant) {
    case EXTREME: return extreme(w, w->in[0], options, count);
    case MEAN:
        return floats ? DO(w, sb_mean, x, options)
                      : DO(w, sb_trunc_divide, DO(w, sb_sum, x, options), sbi_whole(w, count));
    case L1:
        return floats ? DO(w, sb_vector_norm, x, 1, options)
                      : DO(w, sb_sum, sbi_is_uint64(w->in[0]) ? x : DO(w, sb_abs, x), options);
    case L2: return DO(w, sb_vector_norm, w->in[0], 2, options);
    case SQUARES: return DO(w, sb_sum, DO(w, sb_multiply, x, x), options);
    case LOG_SUM: return DO(w, sb_log, DO(w, sb_sum, x, options));
    default: return DO(w, sbi_recipe_of(w)->reducer, x, options);
    }
}

static sbi_ref reduce(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    sbi_ints given;
    NEED(w, sbi_list(w, 1, "axes", &given));
    const bool all = given.count == 0 && !sbi_flag(w, "noop_with_empty_axes");
    int axes[SBI_INTS_ROOM] = {0};
    NEED(w, sbi_axes_check(&given, x->ndim, axes));
    int64_t count = all ? sbi_view_count(x) : 1;
    for (int i = 0; i < given.count; i++) {
        count *= x->shape[axes[i]];
    }
    const sb_reduce_options options = {sizeof options, all ? NULL : axes, given.count,
                                       sbi_attribute_int(w->node, "keepdims", 1) != 0};
    return reduce_by(w, &options, count);
}

/* `variant` is the value that an exclusive scan starts with. */
static sbi_ref running(sbi_work *w) {
    sbi_ref x = sbi_as_signed(w, w->in[0]);
    const int first = sbi_recipe_of(w)->variant;
    int64_t given = 0;
    int axis;
    NEED(w, sbi_node_int(w->run, 1, &given));
    NEED(w, sbi_node_axis(given, x->view.ndim, &axis));
    const bool reverse = sbi_flag(w, "reverse");
    x = DO(w, first ? sb_cumprod : sb_cumsum, reverse ? sbi_flipped(w, x, axis) : x, axis);
    if (sbi_flag(w, "exclusive")) {
        int64_t widths[2 * SB_MAX_DIMS] = {0};
        widths[(size_t)axis * 2] = 1;
        x = sbi_part(w, DO(w, sb_pad, x, sbi_whole(w, first), widths), axis, 0, -1);
    }
    return reverse ? sbi_flipped(w, x, axis) : x;
}

/* The axes are an attribute at first, and an input from opset `changed`. */
#define REDUCTION(name, changed, ...)                                                              \
    OPERATOR(name, 1, 1, 1, 1, reduce, ATTRIBUTES("axes:I keepdims:i"), __VA_ARGS__),              \
        OPERATOR(name, changed, 1, 2, 1, reduce, ATTRIBUTES("keepdims:i noop_with_empty_axes:i"),  \
                 READS(FROM(1)), __VA_ARGS__)
#define RUNNING running, .takes = NUMBERS, ATTRIBUTES("exclusive:i reverse:i"), READS(FROM(1))

static const sbi_recipe recipes[] = {
    REDUCTION("ReduceSum", 13, .takes = NUMBERS, .reducer = sb_sum),
    REDUCTION("ReduceProd", 18, .takes = NUMBERS, .reducer = sb_prod),
    REDUCTION("ReduceLogSumExp", 18, .takes = NUMBERS, .reducer = sb_logsumexp),
    REDUCTION("ReduceMax", 18, .takes = NUMBERS | BOOLS, .reducer = sb_max, .variant = EXTREME),
    REDUCTION("ReduceMin", 18, .takes = NUMBERS | BOOLS, .reducer = sb_min, .variant = EXTREME),
    REDUCTION("ReduceMean", 18, .takes = NUMBERS, .variant = MEAN),
    REDUCTION("ReduceL1", 18, .takes = NUMBERS, .variant = L1),
    REDUCTION("ReduceL2", 18, .takes = NUMBERS, .variant = L2),
    REDUCTION("ReduceSumSquare", 18, .takes = NUMBERS, .variant = SQUARES),
    REDUCTION("ReduceLogSum", 18, .takes = NUMBERS, .variant = LOG_SUM),
    OPERATOR("CumSum", 11, 2, 2, 1, RUNNING, .variant = 0),
    OPERATOR("CumProd", 26, 2, 2, 1, RUNNING, .variant = 1),
};

FAMILY(reduction, recipes);
