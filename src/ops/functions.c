/* The elementary functions and activations, each with its gradient. */
#include "samebits/functions.h"

#include "ops/elementwise.h"

SBI_DEFINE_UNARY(exp, SBI_FLOATS, {SBI_MAP_multiply, "gy"})
SBI_DEFINE_UNARY(expm1, SBI_FLOATS, {SBI_MAP_expm1_grad, "ga"})
SBI_DEFINE_UNARY(log, SBI_FLOATS, {SBI_MAP_divide, "ga"})
SBI_DEFINE_UNARY(log1p, SBI_FLOATS, {SBI_MAP_log1p_grad, "ga"})
SBI_DEFINE_UNARY(sin, SBI_FLOATS, {SBI_MAP_sin_grad, "ga"})
SBI_DEFINE_UNARY(cos, SBI_FLOATS, {SBI_MAP_cos_grad, "ga"})
SBI_DEFINE_UNARY(tanh, SBI_FLOATS, {SBI_MAP_tanh_grad, "gy"})
SBI_DEFINE_UNARY(erf, SBI_FLOATS, {SBI_MAP_erf_grad, "ga"})
SBI_DEFINE_UNARY(erfc, SBI_FLOATS, {SBI_MAP_erfc_grad, "ga"})
SBI_DEFINE_BINARY(pow, SBI_FLOATS, {SBI_MAP_pow_base_grad, "gab"},
                  {SBI_MAP_pow_exponent_grad, "gaby"})

SBI_DEFINE_UNARY(exp2, SBI_FLOATS, {SBI_MAP_exp2_grad, "gy"})
SBI_DEFINE_UNARY(log2, SBI_FLOATS, {SBI_MAP_log2_grad, "ga"})
SBI_DEFINE_UNARY(log10, SBI_FLOATS, {SBI_MAP_log10_grad, "ga"})
SBI_DEFINE_UNARY(tan, SBI_FLOATS, {SBI_MAP_tan_grad, "gy"})
SBI_DEFINE_UNARY(asin, SBI_FLOATS, {SBI_MAP_asin_grad, "ga"})
SBI_DEFINE_UNARY(acos, SBI_FLOATS, {SBI_MAP_acos_grad, "ga"})
SBI_DEFINE_UNARY(atan, SBI_FLOATS, {SBI_MAP_atan_grad, "ga"})
SBI_DEFINE_UNARY(sinh, SBI_FLOATS, {SBI_MAP_sinh_grad, "ga"})
SBI_DEFINE_UNARY(cosh, SBI_FLOATS, {SBI_MAP_cosh_grad, "ga"})
SBI_DEFINE_UNARY(asinh, SBI_FLOATS, {SBI_MAP_asinh_grad, "ga"})
SBI_DEFINE_UNARY(acosh, SBI_FLOATS, {SBI_MAP_acosh_grad, "ga"})
SBI_DEFINE_UNARY(atanh, SBI_FLOATS, {SBI_MAP_atanh_grad, "ga"})
SBI_DEFINE_UNARY(lgamma, SBI_FLOATS, {SBI_MAP_lgamma_grad, "ga"})
SBI_DEFINE_UNARY(digamma, SBI_FLOATS, {SBI_MAP_digamma_grad, "ga"})
SBI_DEFINE_UNARY(erfinv, SBI_FLOATS, {SBI_MAP_erfinv_grad, "gy"})
SBI_DEFINE_UNARY(logit, SBI_FLOATS, {SBI_MAP_logit_grad, "ga"})
SBI_DEFINE_BINARY(atan2, SBI_FLOATS, {SBI_MAP_atan2_a_grad, "gab"}, {SBI_MAP_atan2_b_grad, "gab"})
SBI_DEFINE_BINARY(logaddexp, SBI_FLOATS, {SBI_MAP_logaddexp_grad, "gab"},
                  {SBI_MAP_logaddexp_grad, "gba"})
SBI_DEFINE_BINARY(xlogy, SBI_FLOATS, {SBI_MAP_xlogy_grad, "gab"}, {SBI_MAP_times_quotient, "gab"})

SBI_DEFINE_UNARY(sigmoid, SBI_FLOATS, {SBI_MAP_sigmoid_grad, "gy"})
SBI_DEFINE_UNARY(silu, SBI_FLOATS, {SBI_MAP_silu_grad, "ga"})
SBI_DEFINE_UNARY(softplus, SBI_FLOATS, {SBI_MAP_softplus_grad, "ga"})
SBI_DEFINE_UNARY(gelu, SBI_FLOATS, {SBI_MAP_gelu_grad, "ga"})
SBI_DEFINE_UNARY(gelu_tanh, SBI_FLOATS, {SBI_MAP_gelu_tanh_grad, "ga"})
SBI_DEFINE_UNARY(log_sigmoid, SBI_FLOATS, {SBI_MAP_log_sigmoid_grad, "ga"})
SBI_DEFINE_UNARY(mish, SBI_FLOATS, {SBI_MAP_mish_grad, "ga"})
SBI_DEFINE_UNARY(hardsigmoid, SBI_FLOATS, {SBI_MAP_hardsigmoid_grad, "ga"})
SBI_DEFINE_UNARY(hardswish, SBI_FLOATS, {SBI_MAP_hardswish_grad, "ga"})

sb_status sb_leaky_relu(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *slope) {
    static const sbi_elementwise spec = {
        "leaky_relu",
        {"x", "slope"},
        SBI_MAP_leaky_relu,
        SBI_FLOATS,
        {{SBI_MAP_leaky_relu_grad, "gab"}, {SBI_MAP_leaky_relu_slope_grad, "ga"}}};
    return sbi_elementwise_run(context, out, &spec, (const sb_tensor *const[]){x, slope});
}

sb_status sb_elu(sb_context *context, sb_tensor **out, const sb_tensor *x, const sb_tensor *alpha) {
    static const sbi_elementwise spec = {
        "elu",
        {"x", "alpha"},
        SBI_MAP_elu,
        SBI_FLOATS,
        {{SBI_MAP_elu_grad, "gab"}, {SBI_MAP_elu_alpha_grad, "ga"}}};
    return sbi_elementwise_run(context, out, &spec, (const sb_tensor *const[]){x, alpha});
}
