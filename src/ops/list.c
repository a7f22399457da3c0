#include "ops/list.h"

#include <limits.h>
#include <string.h>

#include "base/fpmode.h"
#include "base/integer.h"
#include "ops/place.h"

/* clang-format off */
#define FAMILIES(X) \
    X(product) X(fused) X(rl) X(arithmetic) X(shape) X(functions) X(reduce) X(order) X(softmax) X(norm) \
    X(attention) X(conv) X(index) X(random) X(optim) X(linear_map)
/* clang-format on */

#define DECLARE(name) extern const sbi_op_family sbi_##name##_ops;
FAMILIES(DECLARE)

#define ADDRESS(name) &sbi_##name##_ops,
static const sbi_op_family *const families[] = {FAMILIES(ADDRESS)};

int64_t sbi_param_int64(double param) {
    return param > -0x1p63 && param < 0x1p63 ? (int64_t)param : param < 0 ? INT64_MIN : INT64_MAX;
}

int sbi_param_int(double param) {
    return (int)sbi_max(INT_MIN, sbi_min(INT_MAX, sbi_param_int64(param)));
}

sbi_list sbi_param_list(const double *params) {
    sbi_list list = {.count = sbi_param_int(params[0])};
    for (int i = 0; i < sbi_min(list.count, 2 * SB_MAX_DIMS); i++) {
        list.axes[i] = sbi_param_int(params[1 + i]);
        list.sizes[i] = sbi_param_int64(params[1 + i]);
    }
    return list;
}

bool sbi_op_has_list(const sbi_op *op) {
    bool has_list = false;
    for (int i = 0; op->params[i]; i++) {
        has_list = op->params[i][0] == '#';
    }
    return has_list;
}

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
    const sb_status status = sbi_call_staged(op, context, outputs, inputs, params);
    sbi_fpmode_leave(caller);
    return status;
}
