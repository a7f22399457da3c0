/* The map primitive's lines for the elementary functions. */
#include "cpu/kernels/map.h"

#include "math/functions.h"

/* Most data is moderate, so the branch is cheaper than the clamps. */
INLINE vf exp_by_range(vf x) {
    const vm extreme = vi_greater((vi)vf_abs(x), (vi)vf_splat(86));
    return __builtin_expect(vm_bits(extreme) != 0, 0) ? vf_exp(x) : vf_exp_moderate(x);
}

/* These loops are bound by the multipliers, where a test for NaN runs and an addition need not. */
#define DEFINE_FUNCTION(name, inputs)                                                              \
    DEFINE_LOOP(                                                                                   \
        name, inputs,                                                                              \
        SBI_MAP_##name == SBI_MAP_exp ? exp_by_range(a) : vf_##name SBI_ARGUMENTS_##inputs, true)

SBI_FUNCTIONS(DEFINE_FUNCTION)

#define LIST_SPECIAL(name, inputs) [SBI_MAP_##name] = KERNEL(name##_special),

const struct sbi_functions_kernels KERNEL(functions_kernels) = {
    {SBI_FUNCTIONS(LIST_LINE) SBI_SPECIAL_FUNCTIONS(LIST_SPECIAL)}};
