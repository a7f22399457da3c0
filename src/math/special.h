/* All of base/args/special.h. Include a vector layer first (cpu/simd/simd.h). */
#ifndef SBI_MATH_SPECIAL_H
#define SBI_MATH_SPECIAL_H

#include "math/erfinv.h"
#include "math/gamma.h"
#include "math/hyperbolic.h"
#include "math/logarithms.h"
#include "math/remainder.h"

#endif
