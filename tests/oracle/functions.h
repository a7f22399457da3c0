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

#endif
