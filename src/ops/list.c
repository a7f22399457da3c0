#include "ops/list.h"

#include <string.h>

#include "base/fpmode.h"
#include "base/integer.h"
#include "ops/place.h"
#include "ops/scope.h"
#include "tensor/transfer.h"

/* clang-format off */
#define FAMILIES(X) \
    X(product) X(fused) X(rl) X(arithmetic) X(shape) X(functions) X(reduce) X(order) X(softmax) X(norm) \
    X(attention) X(conv) X(index) X(random) X(optim) X(linear_map)
/* clang-format on */

#define DECLARE(name) extern const sbi_op_family sbi_##name##_ops;
FAMILIES(DECLARE)

#define ADDRESS(name) &sbi_##name##_ops,
static const sbi_op_family *const families[] = {FAMILIES(ADDRESS)};

const sbi_op *sbi_op_at(size_t index) {
    for (size_t i = 0; i < SBI_COUNT(families); index -= families[i++]->count) {
        if (index < families[i]->count) {
            return &families[i]->ops[index];
        }
    }
    return NULL;
}

const sbi_op *sbi_op_find(const char *name) {
    const sbi_op *op;
    for (size_t i = 0; (op = sbi_op_at(i)) && strcmp(op->name, name) != 0; i++) {
    }
    return op;
}

/* Brings the inputs to the device, and copies results back into outputs that are visitors. */
static sb_status run_staged(sbi_scope *scope, const sbi_call *call, const sbi_op *op,
                            sb_tensor **outputs, sbi_tensors inputs, const double *params) {
    const sb_tensor *brought[SBI_MAX_INPUTS] = {NULL};
    for (int i = 0; op->inputs[i]; i++) {
        SBI_LET(scope, input, sbi_bring, inputs[i]);
        brought[i] = input;
    }
    sb_tensor *results[SBI_MAX_OUTPUTS];
    for (int i = 0; i < op->outputs; i++) {
        results[i] = outputs[i];
        if (sbi_is_visitor(call, outputs[i])) {
            sb_tensor **stand_in = sbi_scope_slot(scope);
            SBI_TRY(sbi_tensor_mirror(call, stand_in, outputs[i], false));
            results[i] = *stand_in;
        }
    }
    SBI_TRY(op->call(scope->context, results, brought, params));
    sb_status status = SB_OK;
    for (int i = 0; i < op->outputs && status == SB_OK; i++) {
        if (sbi_is_visitor(call, outputs[i])) {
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

static sb_status run(const sbi_op *op, sb_context *context, sb_tensor **outputs, sbi_tensors inputs,
                     const double *params) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (call.exec.device->is_host) {
        return op->call(context, outputs, inputs, params);
    }
    bool taken = false;
    SBI_TRY(op->from_host ? op->from_host(&call, outputs, inputs, &taken) : SB_OK);
    if (taken) {
        return SB_OK;
    }
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, run_staged(&scope, &call, op, outputs, inputs, params));
}

sb_status sbi_op_call(const sbi_op *op, sb_context *context, sb_tensor **outputs,
                      sbi_tensors inputs, const double *params) {
    const sbi_fpmode caller = sbi_fpmode_enter(); /* parameters are rounded to float32 */
    const sb_status status = run(op, context, outputs, inputs, params);
    sbi_fpmode_leave(caller);
    return status;
}
