#include "ops/grouping.h"

enum {
    PARTS = 3
};

sbi_grouping sbi_grouping_at(int middle, int last) {
    sbi_grouping grouping;
    for (int axis = 0; axis < SB_MAX_DIMS; axis++) {
        grouping.part[axis] = (unsigned char)((axis >= middle) + (axis >= last));
    }
    return grouping;
}

bool sbi_group_view(sbi_view *to, const sbi_view *from, sbi_grouping grouping) {
    sbi_view view = {from->memory, from->offset, from->dtype, PARTS, {1, 1, 1}};
    bool joined = true;
    for (int axis = from->ndim - 1; axis >= 0; axis--) {
        const int part = grouping.part[axis];
        if (view.shape[part] == 1) {
            view.strides[part] = from->shape[axis] == 1 ? 0 : from->strides[axis];
        } else if (from->shape[axis] != 1) {
            joined &= from->strides[axis] == view.strides[part] * view.shape[part];
        }
        view.shape[part] *= from->shape[axis];
    }
    *to = view;
    const int finest = view.shape[2] > 1 ? 2 : 1;
    return sbi_view_count(&view) == 0 ||
           (joined && (view.shape[finest] == 1 || view.strides[finest] == 1));
}

/* A view of this shape, over the memory of a C-order view of the three axes. */
static sbi_view spread(const sbi_view *grouped, int ndim, const int64_t *shape,
                       sbi_grouping grouping) {
    sbi_view view = *grouped;
    int64_t strides[PARTS] = {grouped->strides[0], grouped->strides[1], grouped->strides[2]};
    view.ndim = ndim;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        view.shape[axis] = shape[axis];
        view.strides[axis] = strides[grouping.part[axis]];
        strides[grouping.part[axis]] *= shape[axis];
    }
    return view;
}

sb_status sbi_group_output(sbi_frame *frame, sbi_view *to, const sbi_view *result,
                           sbi_grouping grouping) {
    if (!sbi_group_view(to, result, grouping)) {
        const sb_tensor *staged;
        SBI_TRY(sbi_frame_temporary(frame, to->dtype, PARTS, to->shape, &staged));
        *to = staged->view;
    }
    return SB_OK;
}

sb_status sbi_group_deliver(sbi_frame *frame, const sbi_view *result, const sbi_view *written,
                            sbi_grouping grouping) {
    if (written->memory == result->memory) {
        return SB_OK;
    }
    const sbi_view staged = spread(written, result->ndim, result->shape, grouping);
    return sbi_frame_copy(frame, result, &staged);
}

sb_status sbi_group_input(sbi_frame *frame, sbi_view *to, const sbi_view *from,
                          sbi_grouping grouping) {
    if (sbi_group_view(to, from, grouping)) {
        return SB_OK;
    }
    /* Where the first part only repeats, as in the gradient of a sum, one copy of the rest will do.
     */
    const int64_t outer = to->shape[0];
    sbi_view once = *from;
    bool repeats = true;
    for (int axis = 0; axis < from->ndim; axis++) {
        if (grouping.part[axis] == 0) {
            repeats &= from->shape[axis] == 1 || from->strides[axis] == 0;
            once.shape[axis] = 1;
        }
    }
    const sbi_view *source = repeats ? &once : from;
    const sb_tensor *staged;
    to->shape[0] = repeats ? 1 : outer;
    SBI_TRY(sbi_frame_temporary(frame, to->dtype, PARTS, to->shape, &staged));
    *to = staged->view;
    const sbi_view target = spread(to, source->ndim, source->shape, grouping);
    to->shape[0] = outer;
    to->strides[0] = repeats ? 0 : to->strides[0];
    return sbi_frame_copy(frame, &target, source);
}

sb_status sbi_group_floats(sbi_frame *frame, sbi_view *to, const char *name,
                           const sb_tensor *tensor, sbi_grouping grouping) {
    if (!tensor) {
        return SB_OK;
    }
    const sbi_view *view;
    SBI_TRY(sbi_frame_float_input(frame, name, tensor, &view));
    return sbi_group_input(frame, to, view, grouping);
}

sb_status sbi_group_gradient(sbi_frame *frame, sbi_view *to, sbi_backward *step, size_t input,
                             sbi_grouping grouping) {
    const sbi_node *node = step->inputs[input];
    if (!node) {
        return SB_OK;
    }
    sb_tensor **plain = sbi_scope_slot(step->scope);
    SBI_TRY(sbi_tensor_empty(&frame->call, plain, SB_FLOAT32, node->ndim, node->shape));
    if (sbi_group_view(to, &(*plain)->view, grouping)) {
        step->grads[input] = sb_tensor_retain(*plain);
        return SB_OK;
    }
    sbi_view_set_c_order(to);
    const sbi_view arranged = spread(to, node->ndim, node->shape, grouping);
    return sbi_tensor_alias(&step->grads[input], *plain, &arranged);
}
