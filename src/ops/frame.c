#include "ops/frame.h"

#include <assert.h>
#include <string.h>

#include "base/error.h"

sb_status sbi_frame_begin(sbi_frame *frame, sb_context *context) {
    frame->input_count = frame->temporary_count = frame->output_count = 0;
    frame->node = NULL;
    frame->elementwise = false;
    return sbi_call_begin(&frame->call, context);
}

sb_status sbi_frame_check(const sbi_frame *frame, const char *name, const sb_tensor *tensor) {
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
    SBI_TRY(sbi_frame_check(frame, name, tensor));
    frame->inputs[frame->input_count++] = tensor;
    *view = &tensor->view;
    return SB_OK;
}

sb_status sbi_frame_copy(const sbi_frame *frame, const sbi_view *to, const sbi_view *from) {
    const sbi_call *call = &frame->call;
    return sbi_view_count(to) > 0 ? call->backend->copy(&call->exec, to, from) : SB_OK;
}

sb_status sbi_frame_float_input(sbi_frame *frame, const char *name, const sb_tensor *tensor,
                                const sbi_view **view) {
    if (!tensor || tensor->view.dtype == SB_FLOAT32) {
        return sbi_frame_input(frame, name, tensor, view);
    }
    assert(frame->temporary_count < SBI_MAX_TEMPORARIES);
    SBI_TRY(sbi_frame_check(frame, name, tensor));
    sb_tensor **rounded = &frame->temporaries[frame->temporary_count];
    SBI_TRY(sbi_tensor_duplicate(&frame->call, rounded, tensor, SB_FLOAT32));
    frame->temporary_count++;
    *view = &(*rounded)->view;
    return SB_OK;
}

sb_status sbi_frame_temporary(sbi_frame *frame, sb_dtype dtype, int ndim, const int64_t *shape,
                              const sb_tensor **tensor) {
    assert(frame->temporary_count < SBI_MAX_TEMPORARIES);
    sb_tensor **slot = &frame->temporaries[frame->temporary_count];
    SBI_TRY(sbi_tensor_empty(&frame->call, slot, dtype, ndim, shape));
    frame->temporary_count++;
    *tensor = *slot;
    return SB_OK;
}

sb_status sbi_frame_zero(sbi_frame *frame, sb_dtype dtype, const sb_tensor **tensor) {
    SBI_TRY(sbi_frame_temporary(frame, dtype, 0, NULL, tensor));
    return frame->call.backend->write(&frame->call.exec, &(*tensor)->view, NULL);
}

sb_status sbi_frame_record(sbi_frame *frame, const sbi_record *record) {
    assert(!frame->node && frame->output_count == 0);
    return sbi_node_create(&frame->call, &frame->node, record);
}

bool sbi_frame_wants(const sbi_frame *frame, size_t input) {
    return frame->node && frame->node->inputs[input];
}

sb_status sbi_frame_save(sbi_frame *frame, int slot, const sb_tensor *tensor) {
    if (!frame->node || !tensor) {
        return SB_OK;
    }
    SBI_TRY(sbi_frame_check(frame, "an input", tensor));
    return sbi_node_save(&frame->call, frame->node, slot, tensor);
}

sb_status sbi_frame_save_factors(sbi_frame *frame, const sb_tensor *a, const sb_tensor *b) {
    SBI_TRY(sbi_frame_save(frame, 0, sbi_frame_wants(frame, 1) ? a : NULL));
    return sbi_frame_save(frame, 1, sbi_frame_wants(frame, 0) ? b : NULL);
}

const sb_tensor *sbi_frame_result(const sbi_frame *frame, int output) {
    const sb_tensor *fresh = frame->outputs[output].fresh;
    return fresh ? fresh : *frame->outputs[output].slot;
}

static sb_status check_output(const sbi_frame *frame, const sb_tensor *out, sb_dtype dtype,
                              int ndim, const int64_t *shape) {
    const sbi_view *view = &out->view;
    SBI_TRY(sbi_frame_check(frame, "out", out));
    if (frame->node) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: an input requires gradients, so the result can't be written in place "
                        "unless gradients are switched off",
                        frame->node->name);
    }
    if (sbi_tape_tracks(&frame->call, out)) {
        return SBI_FAIL(SB_ERROR_VALUE, "out requires gradients, so it can't be written in place "
                                        "unless gradients are switched off");
    }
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

static bool is_same_view(const sb_tensor *a, const sb_tensor *b) {
    const sbi_view *x = &a->view, *y = &b->view;
    return sbi_tensor_starts_with(a, b) && x->dtype == y->dtype &&
           sbi_view_has_shape(x, y->ndim, y->shape) &&
           memcmp(x->strides, y->strides, (size_t)x->ndim * sizeof *x->strides) == 0;
}

static bool overlaps_operand(const sbi_frame *frame, const sb_tensor *out) {
    bool overlaps = false;
    for (int i = 0; i < frame->input_count; i++) {
        overlaps |= sbi_tensor_overlaps(out, frame->inputs[i]) &&
                    !(frame->elementwise && is_same_view(out, frame->inputs[i]));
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
    if (*slot) {
        sbi_tensor_touch(*slot);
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
            status = sbi_frame_copy(frame, &given->view, &fresh->view);
        }
    }
    sbi_node_attach(frame->node, &frame->outputs[0].fresh, status);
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
