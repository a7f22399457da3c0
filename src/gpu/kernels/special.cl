/* The map primitive's rarer functions, apart so that the others need not pay for their registers.
 */
#include "gpu/kernels/map_elements.h"
#include "math/special.h"

static __attribute__((noinline)) float apply_special(int op, float a, float b, float c, float d) {
    switch (op) {
        SBI_SPECIAL_FUNCTIONS(CANONICAL)
    default: return d;
    }
}

KERNEL(map_special, MAP_THREADS, map_params, OPERANDS) {
    MAP_ELEMENTS(apply_special)
}
