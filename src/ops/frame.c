#include "ops/frame.h"

#include <assert.h>

#include "base/error.h"

sb_status sbi_frame_begin(sbi_frame *frame, sb_context *context) {
    frame->input_count = frame->temporary_count = frame->output_count = 0;
    return sbi_call_begin(&frame->call, context);
}

static sb_status check_tensor(const sbi_frame *frame, const char *name, const sb_tensor *tensor) {
    if (!tensor) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s must not be NULL", name);
    }
    if (tensor->device != frame->call.exec.device) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s is on device '%s', but the context is on '%s'", name,
                        tensor->device->name, frame->call.exec.device->name);
    }
    return SB_OK;
}

sb_status sbi_frame_input(sbi_frame *frame, const char *name, const sb_tensor *tensor,
                          const sbi_view **view) {
    assert(frame->input_count < SBI_MAX_INPUTS && frame->output_count == 0);
    SBI_TRY(check_tensor(frame, name, tensor));
    frame->inputs[frame->input_count++] = tensor;
    *view = &tensor->view;
    return SB_OK;
}

static sb_status copy(const sbi_call *call, const sbi_view *to, const sbi_view *from) {
    return sbi_view_count(to) > 0 ? call->backend->copy(&call->exec, to, from) : SB_OK;
}

sb_status sbi_frame_float_input(sbi_frame *frame, const char *name, const sb_tensor *tensor,
                                const sbi_view **view) {
    if (!tensor || tensor->view.dtype == SB_FLOAT32) {
        return sbi_frame_input(frame, name, tensor, view);
    }
    assert(frame->temporary_count < SBI_MAX_INPUTS);
    SBI_TRY(check_tensor(frame, name, tensor));
    /* An element that is repeated by a stride of 0 is rounded, and stored, once. */
    sbi_view distinct = tensor->view;
    for (int axis = 0; axis < distinct.ndim; axis++) {
        if (distinct.strides[axis] == 0 && distinct.shape[axis] > 1) {
            distinct.shape[axis] = 1;
        }
    }
    sb_tensor *stored, *rounded = NULL;
    SBI_TRY(sbi_tensor_empty(&frame->call, &stored, SB_FLOAT32, distinct.ndim, distinct.shape));
    int64_t strides[SB_MAX_DIMS];
    for (int axis = 0; axis < distinct.ndim; axis++) {
        strides[axis] = distinct.strides[axis] == 0 ? 0 : stored->view.strides[axis];
    }
    sb_status status = copy(&frame->call, &stored->view, &distinct);
    if (status == SB_OK) {
        status = sb_tensor_view(&rounded, stored, distinct.ndim, tensor->view.shape, strides, 0);
    }
    sb_tensor_release(stored);
    SBI_TRY(status);
    frame->temporaries[frame->temporary_count++] = rounded;
    *view = &rounded->view;
    return SB_OK;
}

static sb_status check_output(const sbi_frame *frame, const sb_tensor *out, sb_dtype dtype,
                              int ndim, const int64_t *shape) {
    const sbi_view *view = &out->view;
    SBI_TRY(check_tensor(frame, "out", out));
    if (view->dtype != dtype) {
        return SBI_FAIL(SB_ERROR_TYPE, "out is %s, but the result is %s",
                        sb_dtype_name(view->dtype), sb_dtype_name(dtype));
    }
    if (!sbi_view_has_shape(view, ndim, shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "out has shape %s, but the result has shape %s",
                        SBI_SHAPE(view), sbi_shape_text(ndim, shape).text);
    }
    if (sbi_tensor_overlaps_itself(out)) {
        return SBI_FAIL(SB_ERROR_VALUE, "out has strides %s, under which its elements may overlap",
                        sbi_shape_text(ndim, view->strides).text);
    }
    return SB_OK;
}

static bool overlaps_operand(const sbi_frame *frame, const sb_tensor *out) {
    bool overlaps = false;
    for (int i = 0; i < frame->input_count; i++) {
        overlaps |= sbi_tensor_overlaps(out, frame->inputs[i]);
    }
    for (int i = 0; i < frame->output_count; i++) {
        overlaps |= !frame->outputs[i].fresh && sbi_tensor_overlaps(out, *frame->outputs[i].slot);
    }
    return overlaps;
}

sb_status sbi_frame_output(sbi_frame *frame, sb_tensor **slot, sb_dtype dtype, int ndim,
                           const int64_t *shape, const sbi_view **view) {
    assert(frame->output_count < SBI_MAX_OUTPUTS);
    if (!slot) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "out must not be NULL; pass the address of a tensor pointer");
    }
    if (*slot) {
        SBI_TRY(check_output(frame, *slot, dtype, ndim, shape));
    }
    for (int i = 0; i < frame->output_count; i++) {
        const sb_tensor *other = *frame->outputs[i].slot;
        if (slot == frame->outputs[i].slot ||
            (*slot && other && sbi_tensor_starts_with(*slot, other))) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "out is the same for two results, so one would be lost");
        }
    }
    sb_tensor *fresh = NULL;
    if (!*slot || overlaps_operand(frame, *slot)) {
        SBI_TRY(sbi_tensor_empty(&frame->call, &fresh, dtype, ndim, shape));
    }
    frame->outputs[frame->output_count].slot = slot;
    frame->outputs[frame->output_count++].fresh = fresh;
    *view = fresh ? &fresh->view : &(*slot)->view;
    return SB_OK;
}

sb_status sbi_frame_end(sbi_frame *frame, sb_status status) {
    for (int i = 0; i < frame->output_count && status == SB_OK; i++) {
        const sb_tensor *given = *frame->outputs[i].slot, *fresh = frame->outputs[i].fresh;
        if (given && fresh) {
            status = copy(&frame->call, &given->view, &fresh->view);
        }
    }
    for (int i = 0; i < frame->output_count; i++) {
        if (status == SB_OK && !*frame->outputs[i].slot) {
            *frame->outputs[i].slot = frame->outputs[i].fresh;
        } else {
            sb_tensor_release(frame->outputs[i].fresh);
        }
    }
    for (int i = 0; i < frame->temporary_count; i++) {
        sb_tensor_release(frame->temporaries[i]);
    }
    return status;
}
