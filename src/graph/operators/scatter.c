/* Placing elements by index, in the order of the updates. */
#include "graph/operators/indices.h"
#include "graph/operators/recipe.h"
#include "samebits/index.h"

static sbi_ref put(sbi_work *w, sbi_ref x, sbi_ref index, sbi_ref updates, int axis) {
    static const sb_put_mode modes[] = {SB_PUT_SET, SB_PUT_SUM, SB_PUT_PROD,
                                        SB_PUT_MAX, SB_PUT_MIN, SB_PUT_MEAN};
    const sb_put_options options = {sizeof options, modes[sbi_choice_of(w, "reduction")],
                                    .allow_negative = true};
    NEED(w, sbi_input_takes(w, 1, INTEGERS));
    if (options.mode != SB_PUT_SET) {
        NEED(w, sbi_input_takes(w, 0, NUMBERS | BOOLS));
    }
    return sbi_typed(w, DO(w, sb_put_along_axis, x, index, updates, axis, &options),
                     w->in[0]->view.dtype);
}

static sbi_ref scatter_elements(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view, *index = &w->in[1]->view, *updates = &w->in[2]->view;
    int axis;
    NEED(w, sbi_axis(w, 0, x->ndim, &axis));
    EXPECT(w, index->ndim == x->ndim && sbi_view_has_shape(updates, index->ndim, index->shape),
           "indices has shape %s and updates %s, but they must be equal, with %d axes",
           SBI_SHAPE(index), SBI_SHAPE(updates), x->ndim);
    return put(w, w->in[0], w->in[1], w->in[2], axis);
}

static sbi_ref scatter_nd(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view, *t = &w->in[1]->view, *updates = &w->in[2]->view;
    const sbi_ref flat = sbi_flat_indices(w, x, 0, w->in[1]);
    NEED_MADE(w, flat);
    const int lead = t->ndim - 1, depth = (int)t->shape[lead];
    bool fits = updates->ndim == lead + x->ndim - depth;
    for (int axis = 0; fits && axis < updates->ndim; axis++) {
        fits =
            updates->shape[axis] == (axis < lead ? t->shape[axis] : x->shape[axis - lead + depth]);
    }
    EXPECT(w, fits, "updates has shape %s, which does not fit indices of %s and data of %s",
           SBI_SHAPE(updates), SBI_SHAPE(t), SBI_SHAPE(x));
    const int64_t count = sbi_volume(t, 0, lead), width = sbi_volume(x, depth, x->ndim);
    const sbi_ref rows = put(w, RESHAPED(w, w->in[0], sbi_volume(x, 0, depth), width),
                             RESHAPED(w, flat, count, 1), RESHAPED(w, w->in[2], count, width), 0);
    return DO(w, sb_reshape, rows, x->ndim, x->shape);
}

/* Writes each batch item's update into its cache, from that item's index on. */
static sbi_ref tensor_scatter(sbi_work *w) {
    const sbi_view *cache = &w->in[0]->view, *update = &w->in[1]->view;
    int axis;
    NEED(w, sbi_axis(w, -2, cache->ndim, &axis));
    bool fits = axis > 0 && update->ndim == cache->ndim;
    for (int at = 0; fits && at < cache->ndim; at++) {
        fits = at == axis ? update->shape[at] <= cache->shape[at]
                          : update->shape[at] == cache->shape[at];
    }
    EXPECT(w, fits, "an update of shape %s does not fit a cache of %s along axis %d",
           SBI_SHAPE(update), SBI_SHAPE(cache), axis);
    NEED(w, sbi_input_takes(w, 2, INTEGERS));
    sbi_ref index = sbi_trailed(w, sbi_count_up(w, update->shape[axis]), cache->ndim - 1 - axis);
    if (w->in[2]) {
        const sbi_ref starts = RESHAPED(w, w->in[2], cache->shape[0]);
        index = DO(w, sb_add, index, sbi_trailed(w, starts, cache->ndim - 1));
    }
    if (sbi_choice_of(w, "mode")) {
        index = DO(w, sb_remainder, index, sbi_whole(w, cache->shape[axis]));
    }
    return DO(w, sb_put_along_axis, w->in[0], index, w->in[1], axis, NULL);
}

#define REDUCTIONS .apart = SBI_INPUT_BIT(1), .rules = "reduction=none|add|mul|max|min|mean"

static const sbi_recipe recipes[] = {
    OPERATOR("Scatter", 9, 3, 3, 1, scatter_elements, ATTRIBUTES("axis:i"), REDUCTIONS),
    OPERATOR("ScatterElements", 11, 3, 3, 1, scatter_elements, ATTRIBUTES("axis:i reduction:s"),
             REDUCTIONS),
    OPERATOR("ScatterND", 11, 3, 3, 1, scatter_nd, ATTRIBUTES("reduction:s"), REDUCTIONS),
    OPERATOR("TensorScatter", 24, 2, 3, 1, tensor_scatter, ATTRIBUTES("axis:i mode:s"),
             .apart = FROM(2), .rules = "mode=linear|circular"),
};

FAMILY(scatter, recipes);
