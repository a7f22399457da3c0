/* Finding the greatest and the least. */
#include "samebits/sort.h"

#include "graph/operators/recipe.h"
#include "graph/operators/reductions.h"
#include "graph/operators/unsigned.h"

static sbi_ref position(sbi_work *w) {
    const sbi_view *view = &w->in[0]->view;
    int axis;
    NEED(w, sbi_axis(w, 0, view->ndim, &axis));
    const bool last = sbi_flag(w, "select_last_index");
    const sbi_ref x = sbi_ordered(w, w->in[0]);
    const sbi_ref at = sbi_reduced(w, sbi_recipe_of(w)->reducer, last ? sbi_flipped(w, x, axis) : x,
                                   axis, axis + 1, sbi_attribute_int(w->node, "keepdims", 1) != 0);
    return last ? DO(w, sb_subtract, sbi_whole(w, view->shape[axis] - 1), at) : at;
}

/* It always sorts, which `sorted=0` allows. */
static sbi_ref top_k(sbi_work *w) {
    const sbi_ref x = w->in[0];
    int axis;
    NEED(w, sbi_axis(w, -1, x->view.ndim, &axis));
    int64_t k = sbi_attribute_int(w->node, "k", 0);
    NEED(w, sbi_node_int(w->run, 1, &k));
    const sbi_ref values = DO(w, sb_topk, &w->run->outputs[1], sbi_ordered(w, x), k, axis,
                              sbi_attribute_int(w->node, "largest", 1) != 0);
    return sbi_unordered(w, values, x);
}

#define POSITION                                                                                   \
    position, .takes = NUMBERS, .own_type = true,                                                  \
              ATTRIBUTES("axis:i keepdims:i select_last_index:i")

static const sbi_recipe recipes[] = {
    OPERATOR("ArgMax", 1, 1, 1, 1, POSITION, .reducer = sb_argmax),
    OPERATOR("ArgMin", 1, 1, 1, 1, POSITION, .reducer = sb_argmin),
    OPERATOR("TopK", 1, 1, 1, 2, top_k, .takes = NUMBERS, ATTRIBUTES("axis:i k:i!")),
    OPERATOR("TopK", 10, 2, 2, 2, top_k, .takes = NUMBERS, ATTRIBUTES("axis:i largest:i sorted:i"),
             READS(FROM(1))),
};

FAMILY(sort, recipes);
