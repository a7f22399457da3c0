/* The map primitive's lines for the elementary functions. */
#include "cpu/kernels/map.h"
#include "math/exp.h"

SBI_FUNCTIONS(DEFINE_CANONICAL)

const struct sbi_functions_kernels KERNEL(functions_kernels) = {{SBI_FUNCTIONS(LIST_LINE)}};
