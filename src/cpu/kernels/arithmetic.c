/* The map primitive's lines for arithmetic and tests. */
#include "cpu/kernels/map.h"

#include "math/simple.h"

#define DEFINE_SELECTION(name, inputs)                                                             \
    DEFINE_LINE(name, inputs, vf_map_##name SBI_ARGUMENTS_##inputs)

SBI_ARITHMETIC(DEFINE_CANONICAL)
SBI_SELECTIONS(DEFINE_SELECTION)

const struct sbi_arithmetic_kernels KERNEL(arithmetic_kernels) = {
    {SBI_ARITHMETIC(LIST_LINE) SBI_SELECTIONS(LIST_LINE)}};
