/* The list's entries for convolution and pooling. */
#include "ops/list_conv.h"

#define CONV_OPTIONS SBI_CONV_OPTIONS(params)
#define POOL_OPTIONS(count_include_pad) SBI_POOL_OPTIONS(params, count_include_pad)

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

static const sbi_op operations[] = {
    {"conv1d", 1, {"x", "weight", "bias"}, {SBI_SLIDE_PARAMS, "groups"}, call_conv1d},
    {"conv2d", 1, {"x", "weight", "bias"}, {SBI_SLIDE_PARAMS, "groups"}, call_conv2d},
    {"max_pool1d", 1, {"x"}, {SBI_WINDOW_PARAMS}, call_max_pool1d},
    {"max_pool2d", 1, {"x"}, {SBI_WINDOW_PARAMS}, call_max_pool2d},
    {"avg_pool1d", 1, {"x"}, {SBI_WINDOW_PARAMS, "count_include_pad"}, call_avg_pool1d},
    {"avg_pool2d", 1, {"x"}, {SBI_WINDOW_PARAMS, "count_include_pad"}, call_avg_pool2d},
    {"adaptive_avg_pool1d", 1, {"x"}, {"length"}, call_adaptive_avg_pool1d},
    {"adaptive_avg_pool2d", 1, {"x"}, {"height", "width"}, call_adaptive_avg_pool2d},
};

const sbi_op_family sbi_conv_ops = {operations, SBI_COUNT(operations)};
