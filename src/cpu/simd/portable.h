/* Any processor: four floats, which the compiler maps to whatever it has. See simd.h. */
#include "math/fma.h"

#define LANES 4
#define TILE_ROWS 4
#define TILE_VECTORS 2

typedef float vf __attribute__((vector_size(16)));
typedef double vd __attribute__((vector_size(16)));

#include "cpu/simd/lanewise.h"

/* Four software fmas at every use would swell the tiles. */
#if SBI_HARDWARE_FMA
#define FMA_FUNCTION INLINE
#else
#define FMA_FUNCTION static __attribute__((noinline, unused))
#endif

/* First, sbi_fma_soft's common case on all lanes at once: no sum is a tie, or tiny but not 0. */
FMA_FUNCTION vf vf_fma(vf a, vf b, vf c) {
#if !SBI_HARDWARE_FMA && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    typedef double wide __attribute__((vector_size(32)));
    typedef uint64_t pair __attribute__((vector_size(16)));
    const union {
        wide whole;
        vu halves[2];
    } sum = {__builtin_convertvector(a, wide) * __builtin_convertvector(b, wide) +
             __builtin_convertvector(c, wide)};
    const vu x = sum.halves[0], y = sum.halves[1], low = {x[0], x[2], y[0], y[2]};
    const vi size = (vi)((vu){x[1], x[3], y[1], y[3]} & 0x7fffffff);
    const pair doubt =
        (pair)(((low & 0x1fffffff) == 0x10000000) | ((size > 0) & (size < 0x38100000)));
    if (__builtin_expect((doubt[0] | doubt[1]) == 0, 1)) {
        return __builtin_convertvector(sum.whole, vf);
    }
#endif
    return (vf){sbi_fma(a[0], b[0], c[0]), sbi_fma(a[1], b[1], c[1]), sbi_fma(a[2], b[2], c[2]),
                sbi_fma(a[3], b[3], c[3])};
}

INLINE vf vf_canonical(vf x) {
    return (vf){sbi_canonical(x[0]), sbi_canonical(x[1]), sbi_canonical(x[2]), sbi_canonical(x[3])};
}

INLINE void vf_transpose(vf x[LANES]) {
    const vf a = x[0], b = x[1], c = x[2], d = x[3];
    UNROLL
    for (int i = 0; i < LANES; i++) {
        x[i] = (vf){a[i], b[i], c[i], d[i]};
    }
}

/* Unfused: its users need either exact products or only a bound. */
INLINE vd vd_mul_add(vd a, vd b, vd c) {
    return a * b + c;
}

INLINE vf vf_unzip(vf a, vf b, bool odd) {
    const int i = odd; /* Clang miscompiles a bool that indexes a vector */
    return (vf){a[i], a[2 + i], b[i], b[2 + i]};
}

INLINE vf vf_sqrt(vf x) {
    return (vf){__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
                __builtin_sqrtf(x[3])};
}
