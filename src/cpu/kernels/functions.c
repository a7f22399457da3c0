/* The map primitive's lines for the elementary functions. */
#include "cpu/kernels/map.h"

#include "math/activations.h"
#include "math/erfc.h"
#include "math/gelu.h"
#include "math/gelu_tanh.h"
#include "math/pow.h"
#include "math/sincos.h"
#include "math/tanh.h"

SBI_FUNCTIONS(DEFINE_CANONICAL)

const struct sbi_functions_kernels KERNEL(functions_kernels) = {{SBI_FUNCTIONS(LIST_LINE)}};
