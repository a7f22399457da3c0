/* Epilogues. The back end runs the steps with the product if it can, and if every operand is a
 * plain matrix. Otherwise each is a map of its own. */
#include "ops/epilogue.h"

#include <inttypes.h>

#include "base/args/map.h"
#include "base/error.h"
#include "ops/axes.h"
#include "ops/storage_order.h"

bool sbi_as_rows(sbi_strided *rows, const sbi_view *view, int across) {
    *rows = (sbi_strided){view->memory, view->offset, 0,
                          view->shape[across] > 1 ? view->strides[across] : 1};
    int64_t count = 1;
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        if (axis == across || view->shape[axis] <= 1) {
            continue;
        }
        rows->row = count == 1 ? view->strides[axis] : rows->row;
        if (view->strides[axis] != count * rows->row) {
            return false;
        }
        count *= view->shape[axis];
    }
    return true;
}

static sb_status check_step(const sbi_frame *frame, const sbi_fusion *f, int index) {
    const sbi_step *step = &f->epilogue->steps[index];
    if (step->count < 1 || step->count > 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "step %d has %d operands, but must have 1 or 2", index,
                        step->count);
    }
    for (const sbi_operand *x = step->in; x < step->in + step->count; x++) {
        if (!x->tensor && (x->value < 0 || x->value > index)) {
            return SBI_FAIL(SB_ERROR_VALUE, "step %d reads value %d, which does not exist yet",
                            index, x->value);
        }
        SBI_TRY(x->tensor ? sbi_frame_check(frame, "an operand", x->tensor) : SB_OK);
        sbi_view wide;
        if (x->tensor && !sbi_broadcast_view(&wide, &x->tensor->view, f->ndim, f->shape)) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "an operand has shape %s, which can't be broadcast to the product's %s",
                            SBI_SHAPE(&x->tensor->view), sbi_shape_text(f->ndim, f->shape).text);
        }
    }
    return SB_OK;
}

static sb_status declare_bias(sbi_frame *frame, sbi_packed_args *args, const sb_tensor *bias) {
    SBI_TRY(sbi_frame_input(frame, "bias", bias, &args->bias));
    if (!sbi_view_has_shape(args->bias, 1, &args->n)) {
        return SBI_FAIL(SB_ERROR_VALUE, "bias has shape %s, but must have shape (%" PRId64 ",)",
                        SBI_SHAPE(args->bias), args->n);
    }
    if (args->bias->dtype == SB_FLOAT32 && args->bias->strides[0] == 1) {
        return SB_OK;
    }
    const sb_tensor *dense;
    SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, 1, &args->n, &dense));
    args->bias = &dense->view;
    return sbi_frame_copy(frame, args->bias, &bias->view);
}

/* Gives each value the lowest slot whose value no later step reads. */
static void assign_slots(sbi_packed_step *steps, const sbi_epilogue *e) {
    int last_use[SBI_MAX_STEPS + 1] = {0}, slot_of[SBI_MAX_STEPS + 1] = {0};
    int holder[SBI_MAX_STEPS + 1] = {0}, slots = 1;
    for (int s = 0; s < e->count; s++) {
        for (int i = 0; i < e->steps[s].count; i++) {
            if (!e->steps[s].in[i].tensor) {
                last_use[e->steps[s].in[i].value] = s;
            }
        }
    }
    for (int s = 0; s < e->count; s++) {
        const sbi_step *step = &e->steps[s];
        int slot = 0;
        while (slot < slots && last_use[holder[slot]] > s) {
            slot++;
        }
        slots += slot == slots;
        holder[slot] = s + 1;
        steps[s].to = slot_of[s + 1] = slot;
        steps[s].op = step->op;
        steps[s].count = step->count;
        for (int i = 0; i < step->count; i++) {
            steps[s].in[i].memory = NULL;
            steps[s].from[i] = step->in[i].tensor ? 0 : slot_of[step->in[i].value];
        }
    }
}

/* Finds the operands' matrices. False if one is none, or if writing the result would change it. */
static bool find_operands(sbi_packed_step *steps, const sbi_fusion *f, const sb_tensor *result) {
    for (int s = 0; s < f->epilogue->count; s++) {
        for (int i = 0; i < steps[s].count; i++) {
            const sb_tensor *x = f->epilogue->steps[s].in[i].tensor;
            sbi_strided *rows = &steps[s].in[i];
            if (!x) {
                continue;
            }
            sbi_view view;
            sbi_broadcast_view(&view, &x->view, f->ndim, f->shape);
            if (view.dtype != SB_FLOAT32 || !sbi_as_rows(rows, &view, f->across) ||
                (rows->column != 0 && rows->column != 1)) {
                return false;
            }
            if (sbi_tensor_overlaps(x, result) &&
                !(sbi_tensor_starts_with(x, result) && rows->row == f->args.c.row &&
                  rows->column == 1)) {
                return false;
            }
        }
    }
    return true;
}

static sb_status produce(const sbi_call *call, const sbi_packed_args *args) {
    if (args->panels) {
        return call->backend->packed(&call->exec, args);
    }
    const sbi_conv_args conv = sbi_packed_conv(args);
    return call->backend->conv(&call->exec, &conv);
}

static sb_status open_slot(sbi_frame *frame, const sbi_fusion *f, const sb_tensor **slot) {
    if (!*slot) {
        const sb_dtype dtype = f->args.integers ? SB_INT32 : SB_FLOAT32;
        SBI_TRY(sbi_frame_temporary(frame, dtype, f->ndim, f->shape, slot));
        sbi_lay_across((sb_tensor *)*slot, f->across);
    }
    return SB_OK;
}

static sb_status run_apart(sbi_frame *frame, sbi_fusion *f, const sbi_packed_step *steps,
                           const sb_tensor *result) {
    const sb_tensor *slots[SBI_MAX_STEPS + 1] = {NULL};
    SBI_TRY(open_slot(frame, f, &slots[0]));
    const sb_tensor *value = slots[0];
    sbi_as_rows(&f->args.c, &value->view, f->across);
    SBI_TRY(produce(&frame->call, &f->args));
    for (int s = 0; s < f->epilogue->count; s++) {
        sbi_map_args map = {.op = steps[s].op, .count = steps[s].count};
        bool delivers = s + 1 == f->epilogue->count;
        for (int i = 0; i < map.count; i++) {
            const sb_tensor *x = f->epilogue->steps[s].in[i].tensor;
            delivers &= !x || !sbi_tensor_overlaps(x, result);
            x = x ? x : slots[steps[s].from[i]];
            sbi_broadcast_view(&map.in[i], &x->view, f->ndim, f->shape);
        }
        SBI_TRY(delivers ? SB_OK : open_slot(frame, f, &slots[steps[s].to]));
        value = delivers ? result : slots[steps[s].to];
        map.out = value->view;
        SBI_TRY(frame->call.backend->map(&frame->call.exec, &map));
    }
    return value == result ? SB_OK : sbi_frame_copy(frame, &result->view, &value->view);
}

static sb_status declare(sbi_frame *frame, sb_tensor **out, sbi_fusion *f) {
    const sbi_epilogue *e = f->epilogue;
    if (e->count < 0 || e->count > SBI_MAX_STEPS) {
        return SBI_FAIL(SB_ERROR_VALUE, "an epilogue has 0 to %d steps, not %d", SBI_MAX_STEPS,
                        e->count);
    }
    for (int s = 0; s < e->count; s++) {
        SBI_TRY(check_step(frame, f, s));
    }
    f->args.n = f->shape[f->across];
    f->args.bias = NULL;
    SBI_TRY(e->bias ? declare_bias(frame, &f->args, e->bias) : SB_OK);
    const sbi_view *view;
    SBI_TRY(sbi_frame_output(frame, out, f->args.integers ? SB_INT32 : SB_FLOAT32, f->ndim,
                             f->shape, &view));
    if (frame->outputs[0].fresh) {
        sbi_lay_across(frame->outputs[0].fresh, f->across);
    }
    return SB_OK;
}

sb_status sbi_fuse(sbi_frame *frame, sb_tensor **out, sbi_fusion *f) {
    static const sbi_epilogue none;
    const sbi_epilogue *e = f->epilogue = f->epilogue ? f->epilogue : &none;
    SBI_TRY(declare(frame, out, f));
    const sb_tensor *result = sbi_frame_result(frame, 0);
    const int64_t count = sbi_view_count(&result->view);
    if (count == 0) {
        return SB_OK;
    }
    sbi_packed_step steps[SBI_MAX_STEPS];
    assign_slots(steps, e);
    f->args.m = count / f->args.n;
    f->args.steps = steps;
    const bool together =
        sbi_as_rows(&f->args.c, &result->view, f->across) && f->args.c.column == 1 &&
        (e->count == 0 ||
         (frame->call.backend->fuses && f->args.panels && find_operands(steps, f, result)));
    f->args.step_count = together ? e->count : 0;
    const sb_status status =
        together ? produce(&frame->call, &f->args) : run_apart(frame, f, steps, result);
    f->args.steps = NULL;
    return status;
}
