#include "cpu/map_integers.h"

#include <assert.h>
#include <stdbool.h>

#include "math/integers.h"

#define CASE(name, value)                                                                          \
    case SBI_MAP_##name:                                                                           \
        for (int64_t i = 0; i < n; i++) {                                                          \
            const int64_t a = pa[i], b = pb[i], c = pc[i];                                         \
            (void)a, (void)b, (void)c;                                                             \
            out[i] = (int64_t)(value);                                                             \
        }                                                                                          \
        break;

void sbi_map_integers(sbi_map_op op, int64_t *out, const int64_t *const *in, int64_t n) {
    const int64_t *pa = in[0], *pb = in[1] ? in[1] : pa, *pc = in[2] ? in[2] : pa;
    switch (op) {
        SBI_INTEGER_FUNCTIONS(CASE)
    default: assert(false);
    }
}
