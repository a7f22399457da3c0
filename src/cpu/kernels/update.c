/* Optimiser steps and gradient clipping. Memory sets their pace, so the settings are tested inside
 * the loops. */
#include "cpu/update.h"

#include "cpu/kernels/sum.h"

/* Runs `statement` with i at each whole vector of n elements and then at the rest, if any. */
#define EACH_VECTOR(n, statement)                                                                  \
    do {                                                                                           \
        int64_t i = 0;                                                                             \
        for (; i + LANES <= (n); i += LANES) {                                                     \
            const int lanes = LANES;                                                               \
            statement;                                                                             \
        }                                                                                          \
        if (i < (n)) {                                                                             \
            const int lanes = (int)((n)-i);                                                        \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

INLINE void store(float *to, vf x, int lanes) {
    vf_store_n(to, vf_canonical(x), lanes);
}

INLINE vf gradient(const sbi_update_rule *rule, vf g, vf p) {
    g = vf_from_bits(vf_to_bits(g) ^ ((uint32_t)rule->maximize << 31));
    return rule->penalty != 0 ? vf_fma(vf_splat(rule->penalty), p, g) : g;
}

INLINE void sgd_vector(const sbi_update_run *run, const sbi_update_rule *rule, int64_t i,
                       int lanes) {
    const vf p = vf_load_n(run->param + i, lanes), momentum = vf_splat(rule->keep[0]);
    vf g = gradient(rule, vf_load_n(run->grad + i, lanes), p);
    if (run->moments[0]) {
        float *buffer = run->moments[0] + i;
        const vf b = rule->fresh
                         ? g
                         : vf_fma(vf_splat(rule->take[0]), g, momentum * vf_load_n(buffer, lanes));
        store(buffer, b, lanes);
        g = rule->nesterov ? vf_fma(momentum, b, g) : b;
    }
    store(run->param + i, vf_fma(vf_splat(-rule->rate), g, p), lanes);
}

static void sgd(sbi_update_run run, sbi_update_rule rule) {
    EACH_VECTOR(run.n, sgd_vector(&run, &rule, i, lanes));
}

INLINE void adam_vector(const sbi_update_run *run, const sbi_update_rule *rule, int64_t i,
                        int lanes) {
    const vf p = vf_load_n(run->param + i, lanes);
    const vf g = gradient(rule, vf_load_n(run->grad + i, lanes), p);
    vf m = rule->fresh ? vf_splat(0) : vf_load_n(run->moments[0] + i, lanes);
    vf v = rule->fresh ? vf_splat(0) : vf_load_n(run->moments[1] + i, lanes);
    m = rule->take[0] < 0.5f ? vf_fma(vf_splat(rule->take[0]), g - m, m)
                             : vf_fma(vf_splat(-rule->keep[0]), g - m, g);
    v = vf_fma(vf_splat(rule->take[1]) * g, g, vf_splat(rule->keep[1]) * v);
    const vf divisor = vf_fma(vf_sqrt(v), vf_splat(rule->unbias), vf_splat(rule->eps));
    vf change = vf_splat(rule->rate) * (m / divisor);
    if (rule->decay != 0) {
        change = vf_fma(vf_splat(rule->decay), p, change);
    }
    store(run->moments[0] + i, m, lanes);
    store(run->moments[1] + i, v, lanes);
    store(run->param + i, p - change, lanes);
}

static void adam(sbi_update_run run, sbi_update_rule rule) {
    EACH_VECTOR(run.n, adam_vector(&run, &rule, i, lanes));
}

INLINE vf squared(vf x) {
    return x * x;
}

static float squares(const float *x, int64_t n) {
    lane_sums sums;
    lane_sums_zero(&sums);
    for (; n >= SUM_LANES; n -= SUM_LANES, x += SUM_LANES) {
        UNROLL
        for (int v = 0; v < SUM_VECTORS; v++) {
            sums.part[v] += squared(vf_load(x + v * LANES));
        }
    }
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        if (n > v * LANES) {
            sums.part[v] += squared(vf_load_n(x + v * LANES, (int)sbi_min(LANES, n - v * LANES)));
        }
    }
    return lane_sums_fold(&sums);
}

static void scale(float *x, int64_t n, float factor) {
    EACH_VECTOR(n, store(x + i, vf_load_n(x + i, lanes) * vf_splat(factor), lanes));
}

static void clamp(float *x, int64_t n, float limit) {
    const vf high = vf_splat(limit), low = vf_splat(-limit);
    EACH_VECTOR(n, store(x + i, vf_smaller(high, vf_larger(low, vf_load_n(x + i, lanes))), lanes));
}

const struct sbi_update_kernels KERNEL(update_kernels) = {sgd, adam, squares, scale, clamp};
