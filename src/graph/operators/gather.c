/* Picking elements by index or by a condition. */
#include "graph/operators/indices.h"
#include "graph/operators/recipe.h"
#include "samebits/index.h"

static sbi_ref gather(sbi_work *w) {
    const sbi_ref x = w->in[0], index = w->in[1];
    int axis;
    NEED(w, sbi_axis(w, 0, x->view.ndim, &axis));
    NEED(w, sbi_input_takes(w, 1, INTEGERS));
    if (index->view.ndim == 0 && index->device->is_host) {
        int64_t at = 0;
        NEED(w, sbi_node_int(w->run, 1, &at));
        return DO(w, sb_select, x, axis, at);
    }
    return DO(w, sb_take, x, index, axis);
}

/* Taking from 0, 1, 2, ... both checks an index and counts a negative one from the end. */
static sbi_ref from_start(sbi_work *w, sbi_ref index, int64_t size) {
    return DO(w, sb_take, sbi_count_up(w, size), index, 0);
}

static sbi_ref gather_elements(sbi_work *w) {
    const sbi_ref x = w->in[0];
    int axis;
    NEED(w, sbi_axis(w, 0, x->view.ndim, &axis));
    NEED(w, sbi_input_takes(w, 1, INTEGERS));
    return DO(w, sb_gather, x, from_start(w, w->in[1], x->view.shape[axis]), axis);
}

sbi_ref sbi_flat_indices(sbi_work *w, const sbi_view *x, int first, sbi_ref tuples) {
    const sbi_view *t = &tuples->view;
    EXPECT(w, t->ndim > first && t->shape[t->ndim - 1] <= x->ndim - first,
           "indices has shape %s, whose last size must count axes of the data, of shape %s",
           SBI_SHAPE(t), SBI_SHAPE(x));
    sbi_ref flat = DO(w, sb_broadcast_to, sbi_whole(w, 0), t->ndim - 1, t->shape);
    for (int i = 0; i < t->shape[t->ndim - 1]; i++) {
        const int64_t size = x->shape[first + i];
        const sbi_ref part = from_start(w, DO(w, sb_select, tuples, -1, i), size);
        flat = i ? DO(w, sb_add, DO(w, sb_multiply, flat, sbi_whole(w, size)), part) : part;
    }
    return flat;
}

static sbi_ref gather_nd(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view, *t = &w->in[1]->view;
    const int batch = (int)sbi_attribute_int(w->node, "batch_dims", 0);
    NEED(w, sbi_input_takes(w, 1, INTEGERS));
    sbi_ref flat = sbi_flat_indices(w, x, batch, w->in[1]);
    for (int axis = 0; flat && axis < batch; axis++) {
        EXPECT(w, x->shape[axis] == t->shape[axis],
               "the data's shape %s and the indices' %s must agree in their first %d sizes",
               SBI_SHAPE(x), SBI_SHAPE(t), batch);
    }
    NEED_MADE(w, flat);
    const int end = batch + (int)t->shape[t->ndim - 1];
    if (batch) {
        const sbi_ref items =
            DO(w, sb_reshape, sbi_count_up(w, sbi_volume(x, 0, batch)), batch, x->shape);
        const sbi_ref starts = DO(w, sb_multiply, items, sbi_whole(w, sbi_volume(x, batch, end)));
        flat = DO(w, sb_add, flat, sbi_trailed(w, starts, t->ndim - 1 - batch));
    }
    int64_t rows[SB_MAX_DIMS + 1] = {sbi_volume(x, 0, end)};
    for (int axis = end; axis < x->ndim; axis++) {
        rows[1 + axis - end] = x->shape[axis];
    }
    return DO(w, sb_take, DO(w, sb_reshape, w->in[0], 1 + x->ndim - end, rows), flat, 0);
}

/* As in ONNX Runtime and NumPy 1, a tensor without axes counts as a vector of one. */
static sbi_ref non_zero(sbi_work *w) {
    const sbi_ref x = w->in[0]->view.ndim ? w->in[0] : RESHAPED(w, w->in[0], 1);
    return DO(w, sb_transpose, DO(w, sb_nonzero, x), 0, 1);
}

static sbi_ref compress(sbi_work *w) {
    sbi_ref x = w->in[0];
    const sbi_ref condition = w->in[1];
    NEED(w, sbi_input_takes(w, 1, BOOLS));
    EXPECT(w, condition->view.ndim == 1, "condition has shape %s, but must have one axis",
           SBI_SHAPE(&condition->view));
    int axis = 0;
    if (sbi_attribute(w->node, "axis")) {
        NEED(w, sbi_axis(w, 0, x->view.ndim, &axis));
    } else {
        x = RESHAPED(w, x, sb_tensor_count(x));
    }
    return DO(w, sb_take, x, DO(w, sb_select, DO(w, sb_nonzero, condition), 1, 0), axis);
}

static sbi_ref reverse_sequence(sbi_work *w) {
    const sbi_ref x = w->in[0], lengths = w->in[1];
    const int time = (int)sbi_attribute_int(w->node, "time_axis", 0);
    const int batch = (int)sbi_attribute_int(w->node, "batch_axis", 1);
    NEED(w, sbi_input_takes(w, 1, INTEGERS));
    EXPECT(w,
           time != batch && x->view.ndim >= 2 &&
               sbi_view_has_shape(&lengths->view, 1, &x->view.shape[batch]),
           "the input, of shape %s, must have a time axis, and a batch axis of sequence_lens's %s",
           SBI_SHAPE(&x->view), SBI_SHAPE(&lengths->view));
    const sbi_ref steps = sbi_unsqueezed(w, sbi_count_up(w, x->view.shape[time]), batch);
    const sbi_ref ends = sbi_unsqueezed(w, lengths, time);
    const sbi_ref mirrored = DO(w, sb_subtract, DO(w, sb_subtract, ends, sbi_whole(w, 1)), steps);
    const sbi_ref from = DO(w, sb_where, DO(w, sb_less, steps, ends), mirrored, steps);
    const sbi_ref index = sbi_trailed(w, from, x->view.ndim - 2);
    return DO(w, sb_gather, x, DO(w, sb_broadcast_to, index, x->view.ndim, x->view.shape), time);
}

static const sbi_recipe recipes[] = {
    OPERATOR("Gather", 1, 2, 2, 1, gather, ATTRIBUTES("axis:i"), .apart = FROM(1)),
    OPERATOR("GatherElements", 11, 2, 2, 1, gather_elements, ATTRIBUTES("axis:i"),
             .apart = FROM(1)),
    OPERATOR("GatherND", 11, 2, 2, 1, gather_nd, ATTRIBUTES("batch_dims:i"), .apart = FROM(1),
             .rules = "batch_dims=0..15"),
    OPERATOR("NonZero", 9, 1, 1, 1, non_zero),
    OPERATOR("Compress", 9, 2, 2, 1, compress, ATTRIBUTES("axis:i"), .apart = FROM(1)),
    OPERATOR("ReverseSequence", 10, 2, 2, 1, reverse_sequence, .apart = FROM(1),
             ATTRIBUTES("batch_axis:i time_axis:i"), .rules = "batch_axis=0..1 time_axis=0..1"),
};

FAMILY(gather, recipes);
