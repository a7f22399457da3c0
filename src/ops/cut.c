#include "ops/cut.h"

#include "base/integer.h"
#include "ops/rule.h"
#include "samebits/arithmetic.h"
#include "samebits/shape.h"

sbi_view sbi_cut_view(sbi_view whole, const sbi_cut *cut) {
    sbi_view view = whole;
    if (cut->count > 0) {
        view.offset += cut->start * view.strides[cut->axis];
    }
    view.strides[cut->axis] *= cut->count > 1 ? cut->step : 1;
    view.shape[cut->axis] = cut->count;
    view.ndim -= cut->drops_axis;
    for (int axis = cut->axis; cut->drops_axis && axis < view.ndim; axis++) {
        view.shape[axis] = view.shape[axis + 1];
        view.strides[axis] = view.strides[axis + 1];
    }
    return view;
}

static int64_t last_index(const sbi_cut *cut) {
    return cut->start + (cut->count - 1) * cut->step;
}

static bool lies_before(const sbi_cut *a, const sbi_cut *b) {
    return sbi_max(a->start, last_index(a)) < sbi_min(b->start, last_index(b));
}

bool sbi_cuts_are_apart(const sbi_cut *a, const sbi_cut *b) {
    if (a->count == 0 || b->count == 0) {
        return true;
    }
    const bool interleave = a->step == b->step && (a->start - b->start) % a->step != 0;
    return a->axis == b->axis && (interleave || lies_before(a, b) || lies_before(b, a));
}

sb_status sbi_cut_rule(sbi_backward *step) {
    const sbi_node *x = step->inputs[0];
    SBI_TRY(sb_tensor_create(step->context, step->grads, SB_FLOAT32, x->ndim, x->shape, NULL));
    const sbi_view view = sbi_cut_view(step->grads[0]->view, step->state);
    sb_tensor **part = sbi_scope_slot(step->scope);
    SBI_TRY(sbi_tensor_alias(part, step->grads[0], &view));
    return sb_copy(step->context, part, step->grad);
}

sb_status sbi_cut_add(sb_context *context, sb_tensor *total, const sbi_cut *cut,
                      const sb_tensor *grad) {
    const sbi_view view = sbi_cut_view(total->view, cut);
    sb_tensor *part;
    SBI_TRY(sbi_tensor_alias(&part, total, &view));
    const sb_status status = sb_add(context, &part, part, grad);
    sb_tensor_release(part);
    return status;
}
