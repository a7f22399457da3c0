/* All of base/args/functions.h. Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_FUNCTIONS_H
#define SBI_MATH_FUNCTIONS_H

#include "math/activations.h"
#include "math/erfc.h"
#include "math/gelu.h"
#include "math/gelu_tanh.h"
#include "math/pow.h"
#include "math/sincos.h"
#include "math/tanh.h"

#endif
