/* The vector layer of cpu/simd/simd.h with one lane, and small helpers for every kernel. */
#ifndef SBI_GPU_KERNELS_LANE_H
#define SBI_GPU_KERNELS_LANE_H

#define LANES 1

typedef float vf;
typedef uint32_t vu;
typedef int32_t vi;
typedef bool vm;

/* clang-format off */
INLINE vu vf_to_bits(vf x) { return FLOAT_BITS(x); }
INLINE vf vf_from_bits(vu x) { return BITS_FLOAT(x); }
INLINE vf vf_splat(float x) { return x; }
INLINE vu vu_splat(uint32_t x) { return x; }
INLINE vi vi_splat(int32_t x) { return x; }
INLINE vf vf_fma(vf a, vf b, vf c) { return FUSED(a, b, c); }
INLINE vf vf_sqrt(vf x) { return ROOT(x); }
INLINE vf vf_from_integers(vi x) { return (float)x; }
INLINE vi vf_to_integers(vf x) { return (int32_t)x; }
INLINE vf vf_lookup(const float *table, vu index) { return table[index & 7]; }

INLINE vm vf_equal(vf a, vf b) { return a == b; }
INLINE vm vf_differs(vf a, vf b) { return a != b; }
INLINE vm vf_greater(vf a, vf b) { return a > b; }
INLINE vm vf_at_least(vf a, vf b) { return a >= b; }
INLINE vm vf_is_nan(vf x) { return x != x; }
INLINE vm vi_equal(vi a, vi b) { return a == b; }
INLINE vm vi_greater(vi a, vi b) { return a > b; }
INLINE vm vu_test(vu a, vu b) { return (a & b) != 0; }
INLINE vm vm_and(vm a, vm b) { return a && b; }
INLINE vm vm_or(vm a, vm b) { return a || b; }
INLINE vm vm_but(vm a, vm b) { return a && !b; }
INLINE uint32_t vm_bits(vm m) { return m; }

INLINE vf vf_select(vm m, vf yes, vf no) { return m ? yes : no; }
INLINE vu vu_select(vm m, vu yes, vu no) { return m ? yes : no; }
INLINE vf vf_larger(vf a, vf b) { return a > b ? a : b; }
INLINE vf vf_smaller(vf a, vf b) { return a < b ? a : b; }
INLINE vi vi_larger(vi a, vi b) { return a > b ? a : b; }
INLINE vi vi_smaller(vi a, vi b) { return a < b ? a : b; }
INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE vf vf_abs(vf x) { return vf_from_bits(vf_to_bits(x) & 0x7fffffff); }
/* clang-format on */

/* On the bits, so that no compiler can argue that one NaN is as good as another. */
INLINE vf vf_canonical(vf x) {
    const vu bits = vf_to_bits(x);
    return vf_from_bits((bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits);
}

INLINE vf vf_with_sign(vf magnitude, vf sign) {
    return vf_from_bits((vf_to_bits(magnitude) & 0x7fffffff) | (vf_to_bits(sign) & 0x80000000));
}

INLINE vf vf_minimum(vf a, vf b) {
    return vf_from_bits(vf_to_bits(vf_smaller(a, b)) | vf_to_bits(vf_smaller(b, a)));
}

INLINE vf vf_maximum(vf a, vf b) {
    return -vf_minimum(-a, -b);
}

/* Folds over each run of 32 threads, in the order of the contract's sum, and gives all of them the
 * result. Every thread of the group must call it; `room` has a float for each. */
#ifdef EXCHANGE
#define DEFINE_FOLD(name, combine)                                                                 \
    INLINE float name(LOCAL float *room, float a) {                                                \
        UNROLL                                                                                     \
        for (int distance = 16; distance > 0; distance /= 2) {                                     \
            const float b = vf_from_bits((vu)EXCHANGE(vf_to_bits(a), distance));                   \
            a = combine;                                                                           \
        }                                                                                          \
        return a;                                                                                  \
    }
#else
#define DEFINE_FOLD(name, combine)                                                                 \
    INLINE float name(LOCAL float *room, float x) {                                                \
        BARRIER();                                                                                 \
        room[THREAD] = x;                                                                          \
        BARRIER();                                                                                 \
        LOCAL float *run = room + (THREAD & ~31);                                                  \
        if (THREAD % 32 == 0) {                                                                    \
            for (int distance = 16; distance > 0; distance /= 2) {                                 \
                for (int j = 0; j < distance; j++) {                                               \
                    const float a = run[j], b = run[j + distance];                                 \
                    run[j] = combine;                                                              \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        BARRIER();                                                                                 \
        return run[0];                                                                             \
    }
#endif

DEFINE_FOLD(fold_sum, a + b)

#endif
