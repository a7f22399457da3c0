/* The map primitive's rarer functions, listed as in base/args/functions.h. They are compiled apart,
 * for size more than for speed. */
#ifndef SBI_BASE_ARGS_SPECIAL_H
#define SBI_BASE_ARGS_SPECIAL_H

/* clang-format off */
#define SBI_SPECIAL_FUNCTIONS(X)                                                                   \
    X(floor_divide, 2)                                                                             \
    X(remainder, 2)   X(remainder_grad, 3)                                                         \
    X(fmod, 2)        X(fmod_grad, 3)                                                              \
    X(tan, 1)         X(tan_grad, 2)                                                               \
    X(asin, 1)        X(asin_grad, 2)                                                              \
    X(acos, 1)        X(acos_grad, 2)                                                              \
    X(atan, 1)        X(atan_grad, 2)                                                              \
    X(atan2, 2)       X(atan2_a_grad, 3)   X(atan2_b_grad, 3)                                      \
    X(sinh, 1)        X(sinh_grad, 2)                                                              \
    X(cosh, 1)        X(cosh_grad, 2)                                                              \
    X(asinh, 1)       X(asinh_grad, 2)                                                             \
    X(acosh, 1)       X(acosh_grad, 2)                                                             \
    X(atanh, 1)       X(atanh_grad, 2)                                                             \
    X(exp2, 1)        X(exp2_grad, 2)                                                              \
    X(log2, 1)        X(log2_grad, 2)                                                              \
    X(log10, 1)       X(log10_grad, 2)                                                             \
    X(logit, 1)       X(logit_grad, 2)                                                             \
    X(logaddexp, 2)   X(logaddexp_grad, 3)                                                         \
    X(xlogy, 2)       X(xlogy_grad, 3)                                                             \
    X(log_sigmoid, 1) X(log_sigmoid_grad, 2)                                                       \
    X(mish, 1)        X(mish_grad, 2)                                                              \
    X(lgamma, 1)      X(lgamma_grad, 2)                                                            \
    X(digamma, 1)     X(digamma_grad, 2)   X(trigamma, 1)                                          \
    X(erfinv, 1)      X(erfinv_grad, 2)
/* clang-format on */

#endif
