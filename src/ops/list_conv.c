/* The list's entries for convolution and pooling. Parameters that are pairs give the height's
 * number and then the width's, and 1-D operations ignore the second. */
#include "base/integer.h"
#include "ops/list.h"
#include "samebits/conv.h"

#define PAIR(i)                                                                                    \
    { sbi_param_int64(params[i]), sbi_param_int64(params[(i) + 1]) }

#define CONV_OPTIONS                                                                               \
    (&(sb_conv_options){sizeof(sb_conv_options), PAIR(0), PAIR(2), PAIR(4), PAIR(6),               \
                        sbi_param_int64(params[8])})
#define POOL_OPTIONS(count_include_pad)                                                            \
    (&(sb_pool_options){sizeof(sb_pool_options), PAIR(8), PAIR(0), PAIR(2), PAIR(4), PAIR(6),      \
                        params[10] != 0, count_include_pad})

SBI_CALL(conv1d, sb_conv1d(context, out, in[0], in[1], in[2], CONV_OPTIONS))
SBI_CALL(conv2d, sb_conv2d(context, out, in[0], in[1], in[2], CONV_OPTIONS))
SBI_CALL(max_pool1d, sb_max_pool1d(context, out, in[0], POOL_OPTIONS(false)))
SBI_CALL(max_pool2d, sb_max_pool2d(context, out, in[0], POOL_OPTIONS(false)))
SBI_CALL(avg_pool1d, sb_avg_pool1d(context, out, in[0], POOL_OPTIONS(params[11] != 0)))
SBI_CALL(avg_pool2d, sb_avg_pool2d(context, out, in[0], POOL_OPTIONS(params[11] != 0)))
SBI_CALL(adaptive_avg_pool1d,
         sb_adaptive_avg_pool1d(context, out, in[0], sbi_param_int64(params[0])))
SBI_CALL(adaptive_avg_pool2d,
         sb_adaptive_avg_pool2d(context, out, in[0], sbi_param_int64(params[0]),
                                sbi_param_int64(params[1])))

#define SLIDE "stride_h", "stride_w", "dilation_h", "dilation_w", "top", "left", "bottom", "right"
#define WINDOW SLIDE, "kernel_h", "kernel_w", "ceil_mode"

static const sbi_op operations[] = {
    {"conv1d", 1, {"x", "weight", "bias"}, {SLIDE, "groups"}, call_conv1d},
    {"conv2d", 1, {"x", "weight", "bias"}, {SLIDE, "groups"}, call_conv2d},
    {"max_pool1d", 1, {"x"}, {WINDOW}, call_max_pool1d},
    {"max_pool2d", 1, {"x"}, {WINDOW}, call_max_pool2d},
    {"avg_pool1d", 1, {"x"}, {WINDOW, "count_include_pad"}, call_avg_pool1d},
    {"avg_pool2d", 1, {"x"}, {WINDOW, "count_include_pad"}, call_avg_pool2d},
    {"adaptive_avg_pool1d", 1, {"x"}, {"length"}, call_adaptive_avg_pool1d},
    {"adaptive_avg_pool2d", 1, {"x"}, {"height", "width"}, call_adaptive_avg_pool2d},
};

const sbi_op_family sbi_conv_ops = {operations, SBI_COUNT(operations)};
