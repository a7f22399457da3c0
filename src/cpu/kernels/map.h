/* Turning a function of vectors into an sbi_map_line. */
#ifndef SBI_CPU_KERNELS_MAP_H
#define SBI_CPU_KERNELS_MAP_H

#include "cpu/kernels/table.h"
#include "cpu/map_kernels.h"

/* Defines NAME_line, whose result is `value`, an expression of the inputs a, b, c and d. The tail
 * goes through the same loop, from a padded copy, so that `value` is compiled once. With `mend`,
 * NaNs are made canonical afterwards, if the results' sum shows that there may be any. */
#define DEFINE_LOOP(name, inputs, value, mend)                                                     \
    static __attribute__((noinline)) void name##_vectors(float *out, const float *const *in,       \
                                                         int64_t n) {                              \
        const float *pa = in[0], *pb = in[(inputs) > 1], *pc = in[(inputs) > 2 ? 2 : 0],           \
                    *pd = in[(inputs) > 3 ? 3 : 0];                                                \
        vf sum = vf_splat(0);                                                                      \
        for (int64_t i = 0; i < n; i += LANES) {                                                   \
            const vf a = vf_load(pa + i), b = vf_load(pb + i), c = vf_load(pc + i),                \
                     d = vf_load(pd + i), y = (value);                                             \
            (void)b, (void)c, (void)d;                                                             \
            vf_store(out + i, y);                                                                  \
            sum += y;                                                                              \
        }                                                                                          \
        if ((mend) && vm_bits(vf_is_nan(sum))) {                                                   \
            mend_nans(out, n);                                                                     \
        }                                                                                          \
    }                                                                                              \
    static void name##_line(float *out, const float *const *in, int64_t n) {                       \
        run_line(name##_vectors, inputs, out, in, n);                                              \
    }

#define DEFINE_LINE(name, inputs, value) DEFINE_LOOP(name, inputs, value, false)
#define LIST_LINE(name, inputs) [SBI_MAP_##name] = name##_line,

static __attribute__((noinline, unused)) void mend_nans(float *x, int64_t n) {
    for (int64_t i = 0; i < n; i += LANES) {
        vf_store(x + i, vf_canonical(vf_load(x + i)));
    }
}

static __attribute__((noinline)) void run_line(sbi_map_line *vectors, int inputs, float *out,
                                               const float *const *in, int64_t n) {
    const int rest = (int)(n % LANES);
    const int64_t whole = n - rest;
    vectors(out, in, whole);
    if (rest > 0) {
        float padded[SBI_MAP_INPUTS][LANES];
        const float *tails[SBI_MAP_INPUTS] = {NULL};
        for (int i = 0; i < inputs; i++) {
            vf_store(padded[i], vf_load_part(in[i] + whole, rest));
            tails[i] = padded[i];
        }
        vectors(padded[0], tails, LANES);
        vf_store_part(out + whole, vf_load(padded[0]), rest);
    }
}

/* The usual case: vf_NAME of the inputs in order, with NaN made canonical. */
#define DEFINE_CANONICAL(name, inputs)                                                             \
    DEFINE_LINE(name, inputs, vf_canonical(vf_##name SBI_ARGUMENTS_##inputs))

/* Defined in special.c, and listed with the elementary functions. */
#define DECLARE_SPECIAL(name, inputs) sbi_map_line KERNEL(name##_special);
SBI_SPECIAL_FUNCTIONS(DECLARE_SPECIAL)

#endif
