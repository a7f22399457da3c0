/* Tensors put together from others: concat and pad. */
#include <inttypes.h>

#include "base/memory.h"
#include "ops/axes.h"
#include "ops/elementwise.h"
#include "ops/frame.h"
#include "ops/rule.h"
#include "samebits/shape.h"

/* `count` places of an axis, from `start`. */
static sbi_view narrowed(sbi_view view, int axis, int64_t start, int64_t count) {
    view.offset += start * view.strides[axis];
    view.shape[axis] = count;
    return view;
}

typedef struct joints {
    int axis;
    int64_t at[]; /* where each tensor starts, and then the end */
} joints;

static sb_status concat_rule(sbi_backward *step) {
    const joints *j = step->state;
    for (size_t i = 0; i < step->input_count; i++) {
        if (step->inputs[i]) {
            SBI_TRY(sb_slice(step->context, &step->grads[i], step->grad, j->axis, j->at[i],
                             j->at[i + 1], 1));
        }
    }
    return SB_OK;
}

static sb_status find_joints(const sbi_frame *frame, joints *j, const sb_tensor *const *tensors,
                             size_t count) {
    j->at[0] = 0;
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(sbi_frame_check(frame, "each of the tensors", tensors[i]));
        const sbi_view *first = &tensors[0]->view, *view = &tensors[i]->view;
        SBI_TRY(sbi_axis_check("concat", first, &j->axis));
        bool fits = view->ndim == first->ndim;
        for (int axis = 0; fits && axis < view->ndim; axis++) {
            fits = axis == j->axis || view->shape[axis] == first->shape[axis];
        }
        if (!fits) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "concat: tensor %zu has shape %s and tensor 0 has %s, but they may "
                            "differ only along axis %d",
                            i, SBI_SHAPE(view), SBI_SHAPE(first), j->axis);
        }
        if (__builtin_add_overflow(j->at[i], view->shape[j->axis], &j->at[i + 1])) {
            return SBI_FAIL(SB_ERROR_VALUE, "concat: the result is too large");
        }
    }
    return SB_OK;
}

static sb_status concat(sbi_frame *frame, sb_tensor **out, const sb_tensor *const *tensors,
                        size_t count, joints *j, size_t bytes) {
    SBI_TRY(find_joints(frame, j, tensors, count));
    bool declared = false; /* one input that overlaps `out` is enough for the frame to know */
    for (size_t i = 0; i < count && out && *out && !declared; i++) {
        const sbi_view *view;
        if ((declared = sbi_tensor_overlaps(*out, tensors[i]))) {
            SBI_TRY(sbi_frame_input(frame, "each of the tensors", tensors[i], &view));
        }
    }
    SBI_TRY(
        sbi_frame_record(frame, &(sbi_record){"concat", concat_rule, tensors, count, j, bytes}));
    const sbi_view whole = narrowed(tensors[0]->view, j->axis, 0, j->at[count]), *result;
    SBI_TRY(sbi_frame_output(frame, out, sbi_common_type(tensors, count), whole.ndim, whole.shape,
                             &result));
    for (size_t i = 0; i < count; i++) {
        const sbi_view part = narrowed(*result, j->axis, j->at[i], j->at[i + 1] - j->at[i]);
        SBI_TRY(sbi_frame_copy(frame, &part, &tensors[i]->view));
    }
    return SB_OK;
}

sb_status sb_concat(sb_context *context, sb_tensor **out, const sb_tensor *const *tensors,
                    size_t count, int axis) {
    if (count == 0 || count > INT32_MAX / sizeof(int64_t)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "concat: there are %zu tensors, but there must be 1 to 2^28 - 1", count);
    }
    SBI_REQUIRE(tensors);
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    const size_t bytes = sizeof(joints) + (count + 1) * sizeof(int64_t);
    joints *j = sbi_alloc(bytes);
    if (!j) {
        return SB_ERROR_MEMORY;
    }
    j->axis = axis;
    const sb_status status = sbi_frame_end(&frame, concat(&frame, out, tensors, count, j, bytes));
    sbi_free(j);
    return status;
}

static sb_status pad_rule(sbi_backward *step) {
    const int64_t *before = step->state;
    sbi_view inside = step->grad->view;
    for (int axis = 0; axis < inside.ndim; axis++) {
        inside = narrowed(inside, axis, before[axis], step->inputs[0]->shape[axis]);
    }
    return sbi_tensor_alias(step->grads, step->grad, &inside);
}

static sb_status fill(sbi_frame *frame, sbi_view border, sbi_view value) {
    value.ndim = 0;
    sbi_broadcast_view(&value, &value, border.ndim, border.shape);
    return sbi_frame_copy(frame, &border, &value);
}

static sb_status pad(sbi_frame *frame, sb_tensor **out, const sb_tensor *x, const sb_tensor *value,
                     const int64_t *widths) {
    const sbi_view *from, *filler, *result;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    if (!value) {
        SBI_TRY(sbi_frame_zero(frame, from->dtype, &value));
    }
    SBI_TRY(sbi_frame_input(frame, "value", value, &filler));
    if (sbi_view_count(filler) != 1 || sbi_tape_tracks(&frame->call, value)) {
        return SBI_FAIL(
            SB_ERROR_VALUE,
            "pad: value must be one element that requires no gradients; its shape is %s",
            SBI_SHAPE(filler));
    }
    int64_t shape[SB_MAX_DIMS], before[SB_MAX_DIMS] = {0};
    for (int axis = 0; axis < from->ndim; axis++) {
        SBI_REQUIRE(widths);
        const int64_t low = widths[2 * axis], high = widths[2 * axis + 1], most = (int64_t)1 << 56;
        if (low < 0 || high < 0 || low > most || high > most) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "pad: the widths of axis %d are %" PRId64 " and %" PRId64
                            ", but must be 0 to 2^56",
                            axis, low, high);
        }
        before[axis] = low;
        shape[axis] = low + from->shape[axis] + high;
    }
    SBI_TRY(
        sbi_frame_record(frame, &(sbi_record){"pad", pad_rule, SBI_INPUTS(x), SBI_STATE(&before)}));
    SBI_TRY(sbi_frame_output(frame, out, from->dtype, from->ndim, shape, &result));
    sbi_view inside = *result;
    for (int axis = 0; axis < from->ndim; axis++) {
        const int64_t end = before[axis] + from->shape[axis];
        SBI_TRY(fill(frame, narrowed(inside, axis, 0, before[axis]), *filler));
        SBI_TRY(fill(frame, narrowed(inside, axis, end, shape[axis] - end), *filler));
        inside = narrowed(inside, axis, before[axis], from->shape[axis]);
    }
    return sbi_frame_copy(frame, &inside, from);
}

sb_status sb_pad(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *value,
                 const int64_t *widths) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, pad(&frame, out, x, value, widths));
}
