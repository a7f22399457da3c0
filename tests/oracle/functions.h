/* The contract's elementary functions, besides oracle_exp. Every NaN is 0x7fc00000. */
#ifndef ORACLE_FUNCTIONS_H
#define ORACLE_FUNCTIONS_H

#include "oracle.h"

float oracle_log(float x);
float oracle_sin(float x);
float oracle_cos(float x);

#endif
