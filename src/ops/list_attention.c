/* The list's entries for attention and rotary embedding. */
#include "ops/entry.h"
#include "samebits/attention.h"

static sb_status attention(sb_context *context, sb_tensor **out, sbi_tensors in,
                           const double *params) {
    const sb_attention_options options = {.size = sizeof options,
                                          .mask = in[3],
                                          .bias = in[4],
                                          .causal = params[0] != 0,
                                          .top_left = params[1] != 0,
                                          .window = sbi_param_int64(params[2]),
                                          .has_scale = params[3] != 0,
                                          .scale = params[4]};
    return sb_attention(context, out, in[0], in[1], in[2], &options);
}

static sb_status rotary(sb_context *context, sb_tensor **out, sbi_tensors in,
                        const double *params) {
    const sb_rotary_options options = {.size = sizeof options,
                                       .positions = in[1],
                                       .inv_freq = in[2],
                                       .offset = sbi_param_int64(params[0]),
                                       .rotary_dim = sbi_param_int64(params[1]),
                                       .base = params[2],
                                       .interleaved = params[3] != 0};
    return sb_rotary(context, out, in[0], &options);
}

static const sbi_op operations[] = {
    {"attention",
     1,
     {"q", "k", "v", "mask", "bias"},
     {"causal", "top_left", "window", "has_scale", "scale"},
     attention},
    {"rotary",
     1,
     {"x", "positions", "inv_freq"},
     {"offset", "rotary_dim", "base", "interleaved"},
     rotary},
};

const sbi_op_family sbi_attention_ops = {operations, SBI_COUNT(operations)};
