#include "ops/list.h"

#include <string.h>

#include "base/fpmode.h"
#include "base/integer.h"

extern const sbi_op_family sbi_product_ops, sbi_rl_ops;

static const sbi_op_family *const families[] = {&sbi_product_ops, &sbi_rl_ops};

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

sb_status sbi_op_call(const sbi_op *op, sb_context *context, sb_tensor **outputs,
                      sbi_tensors inputs, const double *params) {
    const sbi_fpmode caller = sbi_fpmode_enter(); /* parameters are rounded to float32 */
    const sb_status status = op->call(context, outputs, inputs, params);
    sbi_fpmode_leave(caller);
    return status;
}
