#include "ops/elementwise.h"

#include <string.h>

#include "ops/axes.h"
#include "ops/frame.h"
#include "ops/rule.h"

/* A rule's saved tensors are in this order. */
static const char letters[] = "abcdy";

static sb_dtype join_integers(sb_dtype a, sb_dtype b) {
    if (a == b || a == SB_BOOL || b == SB_BOOL) {
        return a == SB_BOOL ? b : a;
    }
    const sb_dtype wider = sb_dtype_size(a) > sb_dtype_size(b) ? a : b, other = wider == a ? b : a;
    const size_t size = sb_dtype_size(wider);
    if (sbi_dtype_is_signed(a) == sbi_dtype_is_signed(b) ||
        (sbi_dtype_is_signed(wider) && size > sb_dtype_size(other))) {
        return wider;
    }
    return size == 1 ? SB_INT16 : size == 2 ? SB_INT32 : SB_INT64;
}

sb_dtype sbi_common_type(const sb_tensor *const *tensors, size_t count) {
    bool agree = true, floats = false;
    sb_dtype arrays = SB_BOOL, scalars = SB_BOOL;
    for (size_t i = 0; i < count; i++) {
        const sbi_view *view = &tensors[i]->view;
        agree &= view->dtype == tensors[0]->view.dtype;
        floats |= sbi_dtype_is_float(view->dtype);
        sb_dtype *kind = view->ndim > 0 ? &arrays : &scalars;
        *kind = join_integers(*kind, view->dtype);
    }
    return agree               ? tensors[0]->view.dtype
           : floats            ? SB_FLOAT32
           : arrays != SB_BOOL ? arrays
                               : scalars;
}

static sb_status differentiate(sbi_backward *step) {
    const sbi_elementwise *spec = *(const sbi_elementwise *const *)step->state;
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, step->context));
    const sbi_view *g = &step->grad->view;
    for (size_t input = 0; input < step->input_count; input++) {
        const sbi_derivative *derivative = &spec->derivatives[input];
        if (!step->inputs[input]) {
            continue;
        }
        if (!*derivative->operands) {
            step->grads[input] = sb_tensor_retain(step->grad);
            continue;
        }
        SBI_TRY(sbi_tensor_empty(&call, &step->grads[input], SB_FLOAT32, g->ndim, g->shape));
        sbi_map_args args = {.op = derivative->op, .out = step->grads[input]->view};
        for (const char *letter = derivative->operands; *letter; letter++) {
            const sbi_view *from =
                *letter == 'g' ? g : &step->saved[strchr(letters, *letter) - letters]->view;
            sbi_broadcast_view(&args.in[args.count++], from, g->ndim, g->shape);
        }
        if (sbi_view_count(g) > 0) {
            SBI_TRY(call.backend->map(&call.exec, &args));
        }
    }
    return SB_OK;
}

static sb_status save_operands(sbi_frame *frame, const sbi_elementwise *spec,
                               const sb_tensor *const *inputs, int count) {
    for (int slot = 0; frame->node && letters[slot]; slot++) {
        bool needed = false;
        for (int i = 0; i < count; i++) {
            needed |= sbi_frame_wants(frame, (size_t)i) &&
                      strchr(spec->derivatives[i].operands, letters[slot]);
        }
        if (needed) {
            SBI_TRY(sbi_frame_save(frame, slot,
                                   slot < count ? inputs[slot] : sbi_frame_result(frame, 0)));
        }
    }
    return SB_OK;
}

/* Decides how the map works, and the type of the result. */
static sb_status choose_types(const sbi_elementwise *spec, const sb_tensor *const *inputs,
                              sbi_map_args *args, sb_dtype *result) {
    if (spec->typing == SBI_CHOICE) {
        *result = inputs[1]->view.dtype;
        args->integers = sb_dtype_size(*result) != sizeof(float);
        return SB_OK;
    }
    const sb_dtype common = sbi_common_type(inputs, (size_t)args->count);
    args->integers = spec->typing != SBI_FLOATS && !sbi_dtype_is_float(common);
    *result = spec->typing == SBI_TESTS ? SB_BOOL : args->integers ? common : SB_FLOAT32;
    for (int i = 0; i < args->count; i++) {
        const sb_dtype dtype = inputs[i]->view.dtype;
        if (args->integers ? dtype == SB_UINT64
                           : spec->typing == SBI_INTEGERS && sbi_dtype_is_float(dtype)) {
            return SBI_FAIL(SB_ERROR_TYPE, "%s: %s is %s, but must be %s", spec->name,
                            spec->inputs[i], sb_dtype_name(dtype),
                            args->integers ? "of a type that int64 holds; cast it first"
                                           : "an integer");
        }
    }
    return SB_OK;
}

/* A type of the same size that the map carries without changing a bit. */
static sb_dtype carrier(sb_dtype dtype) {
    const size_t size = sb_dtype_size(dtype);
    return size == 1 ? SB_UINT8 : size == 2 ? SB_UINT16 : size == 4 ? SB_FLOAT32 : SB_INT64;
}

static sb_status run(sbi_frame *frame, sb_tensor **out, const sbi_elementwise *spec,
                     const sb_tensor *const *inputs) {
    sbi_map_args args;
    args.op = spec->op;
    args.out.ndim = 0;
    for (args.count = 0; spec->inputs[args.count]; args.count++) {
        const sbi_view *view;
        SBI_TRY(sbi_frame_input(frame, spec->inputs[args.count], inputs[args.count], &view));
        const sbi_view before = args.out;
        if (!sbi_broadcast_join(&args.out, view)) {
            return SBI_FAIL(SB_ERROR_VALUE, "%s: %s has shape %s, which can't be broadcast with %s",
                            spec->name, spec->inputs[args.count], SBI_SHAPE(view),
                            SBI_SHAPE(&before));
        }
    }
    sb_dtype dtype;
    SBI_TRY(choose_types(spec, inputs, &args, &dtype));
    if (sbi_dtype_is_float(dtype) && spec->derivatives[args.count - 1].operands) {
        SBI_TRY(sbi_frame_record(frame, &(sbi_record){spec->name, differentiate, inputs,
                                                      (size_t)args.count, &spec, sizeof(void *)}));
    }
    const sbi_view *result;
    frame->elementwise = true;
    SBI_TRY(sbi_frame_output(frame, out, dtype, args.out.ndim, args.out.shape, &result));
    SBI_TRY(save_operands(frame, spec, inputs, args.count));
    args.out = *result;
    for (int i = 0; i < args.count; i++) {
        sbi_broadcast_view(&args.in[i], &inputs[i]->view, result->ndim, result->shape);
    }
    if (spec->typing == SBI_CHOICE) {
        args.out.dtype = args.in[1].dtype = args.in[2].dtype = carrier(dtype);
    }
    return sbi_view_count(result) > 0 ? frame->call.backend->map(&frame->call.exec, &args) : SB_OK;
}

sb_status sbi_elementwise_run(sb_context *context, sb_tensor **out, const sbi_elementwise *spec,
                              const sb_tensor *const *inputs) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, run(&frame, out, spec, inputs));
}
