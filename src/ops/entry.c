#include "ops/entry.h"

#include <limits.h>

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
