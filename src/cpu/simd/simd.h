/* The vector layer that kernels are written over. The build names one header as SBI_SIMD; it gives
 *
 *   LANES                    floats in a vector `vf`; `vd` holds half as many doubles
 *   TILE_ROWS, TILE_VECTORS  the matmul tile
 *   vf_splat, vf_fma, vf_canonical, vf_load_part, vf_store_part, vf_transpose, vd_splat, vd_mul_add
 *   vf_unzip                 the even or the odd elements of two vectors, end to end
 *   vf_sqrt; vf_larger and vf_smaller, which are a > b ? a : b and a < b ? a : b, so b for a NaN
 *   vf_lookup                table[index % 8], from a table of 8 floats
 *   vf_fold                  lane 0 after lane[j] += lane[j + w], for w = LANES / 2, ..., 2, 1
 *   vu and vi, of 32-bit unsigned and signed integers: vi_larger, vi_smaller
 *   vm, a truth value a lane: vf_equal, vf_differs, vf_greater, vf_at_least, vi_equal, vi_greater,
 *                             vu_test, vf_select, vm_and, vm_or, vm_but, vm_bits
 *
 * The types are the compilers' own vectors, so + - * / and [] work on them, lane by lane. A vm may
 * be a mask register instead, so only the functions above may touch one. */
#ifndef SBI_CPU_SIMD_SIMD_H
#define SBI_CPU_SIMD_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/fpmode.h"

/* INLINE is for a function whose constant arguments must shape its code, as a template's would, and
 * UNROLL for a loop whose count is such a constant, so that arrays of vectors stay in registers.
 * The build sets SBI_ROLLED where they would only make compiling slow. */
#if SBI_ROLLED
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#if SBI_ROLLED
#define UNROLL
#elif defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

/* sbi_NAME_ISA, the name under which this build of a kernel is linked. */
#define KERNEL(name) KERNEL_EXPAND(name, SBI_ISA)
#define KERNEL_EXPAND(name, isa) KERNEL_JOIN(name, isa)
#define KERNEL_JOIN(name, isa) sbi_##name##_##isa

#include SBI_SIMD

enum {
    LINE = 16, /* floats in a cache line */
    WIDE_LANES = LANES / 2,
    PANEL = TILE_VECTORS * LANES
};

typedef uint64_t vq __attribute__((vector_size(4 * LANES)));
typedef int64_t vl __attribute__((vector_size(4 * LANES)));

INLINE vu vf_to_bits(vf x) {
    return (vu)x;
}

INLINE vf vf_from_bits(vu x) {
    return (vf)x;
}

INLINE vu vu_splat(uint32_t x) {
    return (vu){0} + x;
}

INLINE vi vi_splat(int32_t x) {
    return (vi){0} + x;
}

/* Rounded to nearest. */
INLINE vf vf_from_integers(vi x) {
    return __builtin_convertvector(x, vf);
}

/* Truncated. Every lane must be in range. */
INLINE vi vf_to_integers(vf x) {
    return __builtin_convertvector(x, vi);
}

INLINE vf vf_abs(vf x) {
    return (vf)((vu)x & 0x7fffffff);
}

INLINE vf vf_with_sign(vf magnitude, vf sign) {
    return (vf)(((vu)magnitude & 0x7fffffff) | ((vu)sign & 0x80000000));
}

INLINE vm vf_is_nan(vf x) {
    return vf_differs(x, x);
}

INLINE vu vu_select(vm m, vu yes, vu no) {
    return (vu)vf_select(m, (vf)yes, (vf)no);
}

/* 0, 1, 2, ... */
INLINE vi vi_lane_numbers(void) {
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vi x;
    memcpy(&x, numbers, sizeof x);
    return x;
}

/* True in lanes 0 to count - 1. */
INLINE vm vm_first(int count) {
    return vi_greater(vi_splat(count), vi_lane_numbers());
}

/* The contract's max and min: NaN if either is (some NaN), and -0 below +0. */
INLINE vf vf_minimum(vf a, vf b) {
    return (vf)((vu)vf_smaller(a, b) | (vu)vf_smaller(b, a));
}

INLINE vf vf_maximum(vf a, vf b) {
    return -vf_minimum(-a, -b);
}

INLINE vu vu_load(const uint32_t *from) {
    vu x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE vf vf_load(const float *from) {
    vf x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE void vf_store(float *to, vf x) {
    memcpy(to, &x, sizeof x);
}

/* A store of an aligned vector past the caches, which other threads see after vf_stream_finish.
 * It pays only where a vector is a whole cache line. */
#ifndef STREAMS
#define STREAMS 0
INLINE void vf_stream(float *to, vf x) {
    vf_store(to, x);
}

INLINE void vf_stream_finish(void) {}
#endif

/* The first `lanes` lanes, 1 to LANES; the others load as +0. */
INLINE vf vf_load_n(const float *from, int lanes) {
    return __builtin_constant_p(lanes) && lanes == LANES ? vf_load(from)
                                                         : vf_load_part(from, lanes);
}

INLINE void vf_store_n(float *to, vf x, int lanes) {
    if (lanes == LANES) {
        vf_store(to, x);
    } else {
        vf_store_part(to, x, lanes);
    }
}

INLINE vd vd_load(const void *from) {
    vd x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE void vd_store(void *to, vd x) {
    memcpy(to, &x, sizeof x);
}

/* Loads `rows` rows of `columns` floats, padded with +0, so that square[j] is column j. */
INLINE void vf_load_square(vf square[LANES], const float *from, int64_t stride, int rows,
                           int columns) {
    UNROLL
    for (int i = 0; i < LANES; i++) {
        square[i] = vf_splat(0);
        if (i < rows) {
            /* Hidden from the optimiser, which would otherwise keep, and spill, a pointer a row. */
            __asm__("" : "+r"(from));
            square[i] = vf_load_n(from, columns);
            from += i + 1 < rows ? stride : 0;
        }
    }
    vf_transpose(square);
}

/* Loads LANES rows of NARROW floats, so that x[j] is column j. NARROW is LANES unless a layer
 * turns fewer columns more cheaply. */
#ifndef NARROW
#define NARROW LANES
INLINE void vf_load_narrow(vf x[NARROW], const float *from, int64_t stride) {
    UNROLL
    for (int i = 0; i < LANES; i++) {
        x[i] = vf_load(from + i * stride);
    }
    vf_transpose(x);
}
#endif

/* The address may lie outside any object, so it is formed as an integer. */
INLINE const void *prefetch_address(const float *base, int64_t offset) {
    const uintptr_t address = (uintptr_t)base + (uintptr_t)offset * sizeof *base;
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

INLINE void prefetch_l1(const float *base, int64_t offset) {
    __builtin_prefetch(prefetch_address(base, offset), 0, 3);
}

INLINE void prefetch_l2(const float *base, int64_t offset) {
    __builtin_prefetch(prefetch_address(base, offset), 0, 2);
}

#endif
