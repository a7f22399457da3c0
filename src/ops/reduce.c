#include "samebits/reduce.h"

#include "base/error.h"

sb_status sb_sum(sb_context *context, sb_tensor **out, const sb_tensor *x,
                 const sb_reduce_options *options) {
    (void)context, (void)out, (void)x, (void)options;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "sum is not built");
}
