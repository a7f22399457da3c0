/* The list's entries for sorting. */
#include "ops/entry.h"
#include "samebits/sort.h"

SBI_CALL(sort, sb_sort(context, out, out + 1, in[0], sbi_param_int(params[0]), params[1] != 0))
SBI_CALL(argsort, sb_argsort(context, out, in[0], sbi_param_int(params[0]), params[1] != 0))
SBI_CALL(topk, sb_topk(context, out, out + 1, in[0], sbi_param_int64(params[0]),
                       sbi_param_int(params[1]), params[2] != 0))

static const sbi_op operations[] = {
    {"sort", 2, {"x"}, {"axis", "descending"}, call_sort},
    {"argsort", 1, {"x"}, {"axis", "descending"}, call_argsort},
    {"topk", 2, {"x"}, {"k", "axis", "largest"}, call_topk},
};

const sbi_op_family sbi_order_ops = {operations, SBI_COUNT(operations)};
