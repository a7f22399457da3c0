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
