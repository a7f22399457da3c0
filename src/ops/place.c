#include "ops/place.h"

#include <string.h>

#include "cpu/cpu.h"
#include "ops/rule.h"
#include "samebits/autograd.h"
#include "samebits/shape.h"
#include "tensor/transfer.h"

static bool is_visitor(const sbi_call *call, const sb_tensor *x) {
    return x && x->device->is_host && !call->exec.device->is_host && sbi_tensor_is_wrapped(x);
}

/* The backward pass takes a gradient to its tensor's device. */
static sb_status move(const sbi_call *call, sb_tensor **out, const sb_tensor *x) {
    sbi_node *node;
    SBI_TRY(
        sbi_node_create(call, &node, &(sbi_record){"to_device", sbi_pass_gradient, SBI_INPUTS(x)}));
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

static sb_status run(sbi_scope *scope, const sbi_call *call, const sbi_op *op, sb_tensor **outputs,
                     sbi_tensors inputs, const double *params) {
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

/* Below these, a product is over before its copies could overlap. */
enum {
    PIPELINE_ROWS = 512,
    PIPELINE_ELEMENTS = 1 << 19
};

static bool is_plain_matrix(const sbi_call *call, const sb_tensor *x) {
    return is_visitor(call, x) && x->view.dtype == SB_FLOAT32 && x->view.ndim == 2 &&
           sbi_view_count(&x->view) > 0 && sbi_view_is_c_order(&x->view) &&
           !(sb_tensor_requires_grad(x) && sbi_tape_is_recording(call));
}

/* Any other product, an invalid one included, takes the usual route. */
static bool suits_pipeline(const sbi_call *call, const sb_tensor *c, const sb_tensor *a,
                           const sb_tensor *b) {
    if (!is_plain_matrix(call, a) || !is_plain_matrix(call, b)) {
        return false;
    }
    const int64_t m = a->view.shape[0], k = a->view.shape[1], n = b->view.shape[1];
    return k == b->view.shape[0] && m >= PIPELINE_ROWS && k + n >= PIPELINE_ELEMENTS / m &&
           (!c ||
            (is_plain_matrix(call, c) && sbi_view_has_shape(&c->view, 2, (const int64_t[]){m, n}) &&
             !sbi_tensor_overlaps(c, a) && !sbi_tensor_overlaps(c, b)));
}

static void release_tensor(void *tensor) {
    sb_tensor_release(tensor);
}

/* It is wrapped, like the factors, so that a later call on the device brings it there. */
static sb_status new_host_product(const sbi_call *call, sb_tensor **out, const sb_tensor *a,
                                  const sb_tensor *b) {
    const sbi_call host = sbi_call_on(call, sbi_cpu_device());
    const int64_t shape[2] = {a->view.shape[0], b->view.shape[1]};
    sb_tensor *storage;
    SBI_TRY(sbi_tensor_empty(&host, &storage, SB_FLOAT32, 2, shape));
    const sb_status status = sb_tensor_wrap(
        out, SB_FLOAT32, 2, shape, NULL, sbi_view_address(&storage->view), release_tensor, storage);
    if (status != SB_OK) {
        sb_tensor_release(storage);
    }
    return status;
}

static sb_status run_pipeline(const sbi_call *call, sb_tensor **out, const sb_tensor *a,
                              const sb_tensor *b) {
    sb_tensor *c = *out;
    if (c) {
        sbi_tensor_touch(c);
    } else {
        SBI_TRY(new_host_product(call, &c, a, b));
    }
    const sb_status status = call->backend->host_matmul(&call->exec, &c->view, &a->view, &b->view);
    if (status == SB_OK) {
        *out = c;
    } else if (!*out) {
        sb_tensor_release(c);
    }
    return status;
}

sb_status sbi_call_staged(const sbi_op *op, sb_context *context, sb_tensor **outputs,
                          sbi_tensors inputs, const double *params) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (call.exec.device->is_host) {
        return op->call(context, outputs, inputs, params);
    }
    if (strcmp(op->name, "matmul") == 0 &&
        suits_pipeline(&call, outputs[0], inputs[0], inputs[1])) {
        return run_pipeline(&call, outputs, inputs[0], inputs[1]);
    }
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, run(&scope, &call, op, outputs, inputs, params));
}
