/* The map primitive's lines for the rarer functions, which may share their code. */
#undef SBI_ROLLED
#define SBI_ROLLED 1

#include "cpu/kernels/map.h"

#include "math/special.h"

#define DEFINE_SPECIAL(name, inputs)                                                               \
    DEFINE_CANONICAL(name, inputs)                                                                 \
    void KERNEL(name##_special)(float *out, const float *const *in, int64_t n) {                   \
        name##_line(out, in, n);                                                                   \
    }

SBI_SPECIAL_FUNCTIONS(DEFINE_SPECIAL)
