/* The list's entries for reductions. */
#include "base/integer.h"
#include "ops/list.h"
#include "samebits/reduce.h"

/* From keepdims, all and #axes. */
static sb_reduce_options read_options(sbi_list *axes, const double *params) {
    *axes = sbi_param_list(params + 2);
    return (sb_reduce_options){sizeof(sb_reduce_options), params[1] != 0 ? NULL : axes->axes,
                               axes->count, params[0] != 0};
}

#define REDUCTION_CALL(name)                                                                       \
    static sb_status call_##name(sb_context *context, sb_tensor **out, sbi_tensors in,             \
                                 const double *params) {                                           \
        sbi_list axes;                                                                             \
        const sb_reduce_options options = read_options(&axes, params);                             \
        return sb_##name(context, out, in[0], &options);                                           \
    }
REDUCTION_CALL(sum)
REDUCTION_CALL(mean)

static const sbi_op operations[] = {
    {"sum", 1, {"x"}, {"keepdims", "all", "#axes"}, call_sum},
    {"mean", 1, {"x"}, {"keepdims", "all", "#axes"}, call_mean},
};

const sbi_op_family sbi_reduce_ops = {operations, SBI_COUNT(operations)};
