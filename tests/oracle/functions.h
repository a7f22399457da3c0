/* The contract's elementary functions, besides oracle_exp. */
#ifndef ORACLE_FUNCTIONS_H
#define ORACLE_FUNCTIONS_H

#include "oracle.h"

typedef float oracle_unary(float x);

oracle_unary oracle_expm1, oracle_log, oracle_log1p, oracle_sin, oracle_cos, oracle_tanh,
    oracle_erf, oracle_erfc;
float oracle_pow(float a, float b);

/* The activations, and the factors by which their gradients multiply. */
oracle_unary oracle_sigmoid, oracle_gelu, oracle_gelu_slope, oracle_gelu_tanh,
    oracle_gelu_tanh_slope;

/* Steps that the formulas share. The last takes a positive finite a. */
float oracle_horner(float x, const float *c, size_t count);
float oracle_exp_reduce(float x, float *n);
float oracle_grow(float n, float r);
float oracle_log_in_two(float a, float *low);

#define POLY(x, ...)                                                                               \
    oracle_horner(x, (const float[]){__VA_ARGS__},                                                 \
                  sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

#define FMA oracle_fma

#endif
