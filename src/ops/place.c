#include "ops/place.h"

#include "ops/rule.h"
#include "samebits/shape.h"
#include "tensor/transfer.h"

static bool is_visitor(const sbi_call *call, const sb_tensor *x) {
    return x && x->device->is_host && !call->exec.device->is_host && sbi_tensor_is_wrapped(x);
}

/* The backward pass takes a gradient to its tensor's device. */
static sb_status move(const sbi_call *call, sb_tensor **out, const sb_tensor *x) {
    sbi_node *node;
    SBI_TRY(sbi_node_create(call, &node, &(sbi_record){"to_device", sbi_pass_gradient, SBI_INPUTS(x)}));
    const sb_status status = sbi_tensor_mirror(call, out, x, true);
    if (status == SB_OK && node) {
        sbi_node_attach(node, *out);
    } else {
        sbi_node_release(node);
    }
    return status;
}

sb_status sb_to_device(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(x);
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (x->device != call.exec.device) {
        return move(&call, out, x);
    }
    *out = sb_tensor_retain((sb_tensor *)x);
    return SB_OK;
}

sb_status sbi_bring(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (is_visitor(&call, x)) {
        return move(&call, out, x);
    }
    *out = sb_tensor_retain((sb_tensor *)x);
    return SB_OK;
}

static sb_status run(sbi_scope *scope, const sbi_call *call, const sbi_op *op, sb_tensor **outputs, sbi_tensors inputs, const double *params) {
    const sb_tensor *brought[SBI_MAX_INPUTS] = {NULL};
    for (int i = 0; op->inputs[i]; i++) {
        SBI_LET(scope, input, sbi_bring, inputs[i]);
        brought[i] = input;
    }
    sb_tensor *results[SBI_MAX_OUTPUTS];
    for (int i = 0; i < op->outputs; i++) {
        results[i] = outputs[i];
        if (is_visitor(call, outputs[i])) {
            sb_tensor **stand_in = sbi_scope_slot(scope);
            SBI_TRY(sbi_tensor_mirror(call, stand_in, outputs[i], false));
            results[i] = *stand_in;
        }
    }
    SBI_TRY(op->call(scope->context, results, brought, params));
    sb_status status = SB_OK;
    for (int i = 0; i < op->outputs && status == SB_OK; i++) {
        if (is_visitor(call, outputs[i])) {
            sbi_tensor_touch(outputs[i]);
            status = sbi_tensor_transfer(call, outputs[i], results[i]);
        }
    }
    for (int i = 0; i < op->outputs; i++) {
        if (!outputs[i]) {
            *(status == SB_OK ? &outputs[i] : sbi_scope_slot(scope)) = results[i];
        }
    }
    return status;
}

sb_status sbi_call_staged(const sbi_op *op, sb_context *context, sb_tensor **outputs, sbi_tensors inputs, const double *params) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (call.exec.device->is_host) {
        return op->call(context, outputs, inputs, params);
    }
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, run(&scope, &call, op, outputs, inputs, params));
}
