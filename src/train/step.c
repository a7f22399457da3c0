/* An optimiser's step. All that can fail is done before the first write. */
#include "base/error.h"
#include "base/memory.h"
#include "samebits/autograd.h"
#include "train/optimizer.h"

/* What the step holds for a parameter that has a gradient. */
typedef struct pending {
    sbi_optimizer_slot *slot;
    sb_tensor *grad;
    sb_tensor *stand_in;   /* for a parameter that is not float32 in C order */
    sb_tensor *moments[2]; /* those that this step makes */
} pending;

typedef struct step {
    sbi_call call;
    const sb_optimizer *optimizer;
    int64_t count;
    pending *held;
    sbi_update_item *items;
} step;

static sb_status empty_like(const sbi_call *call, sb_tensor **out, const sb_tensor *param) {
    return sbi_tensor_empty(call, out, SB_FLOAT32, param->view.ndim, param->view.shape);
}

static sb_status prepare(const step *work, pending *held, sbi_update_item *item) {
    const sbi_call *call = &work->call;
    const sb_optimizer *optimizer = work->optimizer;
    const sb_tensor *param = held->slot->param;
    const sbi_history *history = &held->slot->history;
    if (param->device != call->exec.device) {
        return SBI_FAIL(SB_ERROR_VALUE, "a parameter is on device '%s', but the context is on '%s'",
                        param->device->name, call->exec.device->name);
    }
    if (history->steps == INT64_MAX) {
        return SBI_FAIL(SB_ERROR_OVERFLOW, "a parameter's count of steps would pass 2^63 - 1");
    }
    *item = (sbi_update_item){&held->grad->view, &param->view};
    const int moments = sbi_update_derive(
        &item->rule, optimizer->kind, &optimizer->groups[held->slot->group], history->steps + 1);
    item->rule.fresh = !history->moments[0];
    for (int i = 0; i < moments; i++) {
        if (item->rule.fresh) {
            SBI_TRY(empty_like(call, &held->moments[i], param));
        }
        item->moments[i] = &(item->rule.fresh ? held->moments : history->moments)[i]->view;
    }
    if (sbi_view_count(item->param) > 0 &&
        (item->param->dtype != SB_FLOAT32 || !sbi_view_is_c_order(item->param))) {
        SBI_TRY(empty_like(call, &held->stand_in, param));
        item->param = &held->stand_in->view;
        return call->backend->copy(&call->exec, item->param, &param->view);
    }
    return SB_OK;
}

static sb_status commit(const sbi_call *call, pending *held) {
    sbi_history *history = &held->slot->history;
    history->steps++;
    for (int i = 0; i < 2 && held->moments[i]; i++) {
        history->moments[i] = sb_tensor_retain(held->moments[i]);
    }
    for (int i = 0; i < 2 && history->moments[i]; i++) {
        sbi_tensor_touch(history->moments[i]);
    }
    const sb_tensor *param = held->slot->param;
    sbi_tensor_touch(param);
    return held->stand_in ? call->backend->copy(&call->exec, &param->view, &held->stand_in->view)
                          : SB_OK;
}

static sb_status run(step *work) {
    const sb_optimizer *optimizer = work->optimizer;
    for (int64_t i = 0; i < optimizer->count; i++) {
        sb_tensor *grad = sb_tensor_grad(optimizer->slots[i].param);
        if (grad) {
            const int64_t at = work->count++;
            work->held[at] = (pending){&optimizer->slots[i], grad};
            SBI_TRY(prepare(work, &work->held[at], &work->items[at]));
        }
    }
    const sbi_call call = sbi_call_to_the_end(&work->call);
    const sbi_update_args args = {sbi_update_kind_of(optimizer->kind), work->items, work->count};
    SBI_TRY(call.backend->update(&call.exec, &args));
    for (int64_t i = 0; i < work->count; i++) {
        SBI_TRY(commit(&call, &work->held[i]));
    }
    return SB_OK;
}

sb_status sb_optimizer_step(sb_context *context, sb_optimizer *optimizer) {
    SBI_REQUIRE(optimizer);
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    step work = {call, optimizer};
    work.held = sbi_alloc((uint64_t)optimizer->count * sizeof *work.held);
    work.items = sbi_alloc((uint64_t)optimizer->count * sizeof *work.items);
    const sb_status status = work.held && work.items ? run(&work) : SB_ERROR_MEMORY;
    for (int64_t i = 0; i < work.count; i++) {
        sb_tensor_release(work.held[i].grad);
        sb_tensor_release(work.held[i].stand_in);
        sb_tensor_release(work.held[i].moments[0]);
        sb_tensor_release(work.held[i].moments[1]);
    }
    sbi_free(work.held);
    sbi_free(work.items);
    return status == SB_OK
               ? SB_OK
               : SBI_FAIL(status, "%s: %s", sbi_optimizer_name(optimizer->kind), sb_last_error());
}
