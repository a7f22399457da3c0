/* The elementary functions and their gradients that the map primitive offers: X(name, inputs).
 * Each is vf_NAME of the inputs in order, from a header of src/math, with NaN made canonical. */
#ifndef SBI_BASE_ARGS_FUNCTIONS_H
#define SBI_BASE_ARGS_FUNCTIONS_H

/* clang-format off */
#define SBI_FUNCTIONS(X)                                                                           \
    X(exp, 1)                                                                                      \
    X(expm1, 1)      X(expm1_grad, 2)                                                              \
    X(log, 1)                                                                                      \
    X(log1p, 1)      X(log1p_grad, 2)                                                              \
    X(sin, 1)        X(sin_grad, 2)                                                                \
    X(cos, 1)        X(cos_grad, 2)                                                                \
    X(tanh, 1)       X(tanh_grad, 2)                                                               \
    X(erf, 1)        X(erf_grad, 2)                                                                \
    X(erfc, 1)       X(erfc_grad, 2)                                                               \
    X(pow, 2)        X(pow_base_grad, 3)   X(pow_exponent_grad, 4)                                 \
    X(sigmoid, 1)    X(sigmoid_grad, 2)                                                            \
    X(silu, 1)       X(silu_grad, 2)                                                               \
    X(softplus, 1)   X(softplus_grad, 2)                                                           \
    X(gelu, 1)       X(gelu_grad, 2)                                                               \
    X(gelu_tanh, 1)  X(gelu_tanh_grad, 2)                                                          \
    X(elu, 2)        X(elu_grad, 3)        X(elu_alpha_grad, 2)                                    \
    X(leaky_relu, 2) X(leaky_relu_grad, 3) X(leaky_relu_slope_grad, 2)
/* clang-format on */

#endif
