/* Comparing an operation with the oracle. */
#include <stdlib.h>

#include "support/support.h"

bool check_op(sbi_random *random, const char *name, sb_tensor *const *inputs, const double *params,
              arrangement how, int64_t work) {
    const sbi_op *op = sbi_op_find(name);
    const sb_tensor *const *operands = (const sb_tensor *const *)inputs;
    const int count = op->outputs;
    oracle_array expected[SBI_MAX_OUTPUTS];
    const bool valid = oracle_find(name)(expected, operands, params);
    output outputs[SBI_MAX_OUTPUTS];
    sb_tensor *slots[SBI_MAX_OUTPUTS];
    for (int i = 0; i < count; i++) {
        outputs[i] =
            new_output(random, expected[i].dtype, how, expected[i].ndim, expected[i].shape);
        slots[i] = outputs[i].tensor;
    }
    sb_context *context = new_context(1);
    for (int path = 0; select_path(context, path); path++) {
        if (!is_affordable(context, work, 10000000)) {
            continue;
        }
        const sb_status status = sbi_op_call(op, context, slots, operands, params);
        CHECK((status == SB_OK) == valid, "%s",
              valid ? sb_last_error() : "the oracle refuses this");
        for (int i = 0; i < count; i++) {
            if (valid) {
                check_output(outputs[i], &expected[i]);
            } else {
                check_untouched(outputs[i]);
            }
        }
    }
    sb_context_destroy(context);
    for (int i = 0; i < count; i++) {
        sb_tensor_release(outputs[i].tensor);
        free(expected[i].data);
    }
    return valid;
}

void check_gradients(sbi_random *random, const char *name, sb_tensor *const *inputs,
                     const double *params, unsigned wanted, arrangement how, int64_t work) {
    const sbi_op *op = sbi_op_find(name);
    sb_tensor *leaves[SBI_MAX_INPUTS] = {NULL}, *gradient = NULL;
    for (int i = 0; op->inputs[i]; i++) {
        if (inputs[i]) {
            OK(sb_tensor_detach(&leaves[i], inputs[i]));
            OK(sb_tensor_set_requires_grad(leaves[i], wanted >> i & 1));
        }
    }
    oracle_array expected[SBI_MAX_INPUTS] = {0};
    sb_context *context = new_context(1);
    for (int path = 0; select_path(context, path); path++) {
        if (!is_affordable(context, work, 10000000)) {
            continue;
        }
        sb_tensor *results[SBI_MAX_OUTPUTS] = {NULL};
        OK(sbi_op_call(op, context, results, (sbi_tensors)leaves, params));
        if (!gradient) {
            gradient = new_input(random, &ordinary, how, sb_tensor_ndim(results[0]),
                                 sb_tensor_shape(results[0]));
            float *values = oracle_floats(gradient);
            oracle_find_rule(name)(expected, values, (sbi_tensors)inputs, params);
            free(values);
        }
        const sb_backward_options options = {.size = sizeof options, .gradient = gradient};
        OK(sb_backward(context, results[0], &options));
        for (int i = 0; i < SBI_MAX_INPUTS; i++) {
            if (sb_tensor_requires_grad(leaves[i])) {
                sb_tensor *grad = sb_tensor_grad(leaves[i]);
                CHECK(grad, "%s has no gradient", op->inputs[i]);
                check_equal(grad, &expected[i]);
                sb_tensor_release(grad);
                OK(sb_tensor_set_grad(context, leaves[i], NULL));
            }
        }
        for (int i = 0; i < op->outputs; i++) {
            sb_tensor_release(results[i]);
        }
    }
    CHECK(info_of(context).memory_used == 0, "a tensor was not released");
    sb_context_destroy(context);
    sb_tensor_release(gradient);
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        sb_tensor_release(leaves[i]);
        free(expected[i].data);
    }
}
