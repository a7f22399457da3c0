/* What the files behind sbi_reduce_kernels share; cpu/reduce_kernels.h says what each does. */
#ifndef SBI_CPU_KERNELS_REDUCE_H
#define SBI_CPU_KERNELS_REDUCE_H

#include <math.h>

#include "cpu/kernels/sum.h"
#include "cpu/reduce_kernels.h"

void KERNEL(fold_columns)(float *results, sbi_fold fold, sbi_sequences x, float *lanes);
void KERNEL(find_in_columns)(int32_t *places, const float *extremes, sbi_sequences x);
void KERNEL(fold_integers)(int64_t *results, int32_t *places, bool sum, int64_t flip,
                           sbi_integer_sequences x);
void KERNEL(cumsum_line)(sbi_matrix out, sbi_matrix x, int64_t n);
void KERNEL(cumsum_rows)(sbi_matrix out, sbi_matrix x, int64_t m, int64_t n);
void KERNEL(cumsum_columns)(sbi_matrix out, sbi_matrix x, int64_t m, int64_t n, float *state);
void KERNEL(least_keys)(sbi_item *items, const float *x, int64_t n, int64_t group, bool descending);
int64_t KERNEL(collect)(sbi_item *items, const float *x, int64_t first, int64_t end, uint32_t bound,
                        bool descending);
void KERNEL(rank)(sbi_item *to, const sbi_item *from, int64_t n);

/* How many lanes are in use, with `left` elements to go. */
INLINE int lanes_for(int64_t left) {
    return (int)sbi_min(LANES, left);
}

INLINE vf identity(sbi_fold fold) {
    return vf_splat(fold == SBI_FOLD_SUM ? 0 : fold == SBI_FOLD_MAX ? -INFINITY : INFINITY);
}

INLINE vf combine(sbi_fold fold, vf a, vf b) {
    switch (fold) {
    case SBI_FOLD_SUM: return a + b;
    case SBI_FOLD_MAX: return vf_maximum(a, b);
    default: return vf_minimum(a, b);
    }
}

/* The first `lanes` lanes; the others change no result. */
INLINE vf load_terms(sbi_fold fold, const float *from, int lanes) {
    const vf x = vf_load_n(from, lanes);
    const bool whole = __builtin_constant_p(lanes) && lanes == LANES;
    if (fold == SBI_FOLD_SUM || whole) {
        return x;
    }
    return vf_select(vm_first(lanes), x, identity(fold));
}

/* The contract's tree over a power of two of vectors, which it overwrites. */
INLINE vf fold_tree(sbi_fold fold, vf *x, int count) {
    const int levels = __builtin_ctz((unsigned)count);
    UNROLL
    for (int level = 1; level <= levels; level++) {
        UNROLL
        for (int j = 0; j < count >> level; j++) {
            x[j] = combine(fold, x[j], x[j + (count >> level)]);
        }
    }
    return x[0];
}

INLINE vm is_extreme(vf x, vf extreme) {
    return vm_or(vf_equal(x, extreme), vf_is_nan(x));
}

/* Calls function(fold, ...) with `fold` a constant. */
#define WITH_FOLD(function, fold, ...)                                                             \
    ((fold) == SBI_FOLD_SUM   ? function(SBI_FOLD_SUM, __VA_ARGS__)                                \
     : (fold) == SBI_FOLD_MAX ? function(SBI_FOLD_MAX, __VA_ARGS__)                                \
                              : function(SBI_FOLD_MIN, __VA_ARGS__))

#endif
