/* Optimiser steps and gradient clipping. Memory sets their pace, so the settings are tested inside
 * the loops. */
#include "cpu/kernels/sum.h"
#include "cpu/update_kernels.h"
#include "math/optimizers.h"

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

INLINE vf moment(const sbi_update_run *run, const sbi_update_rule *rule, int which, int64_t i,
                 int lanes) {
    return rule->fresh ? vf_splat(0) : vf_load_n(run->moments[which] + i, lanes);
}

INLINE void sgd_vector(const sbi_update_run *run, const sbi_update_rule *rule, int64_t i,
                       int lanes) {
    const vf p = vf_load_n(run->param + i, lanes);
    vf g = vf_update_gradient(rule, vf_load_n(run->grad + i, lanes), p);
    if (run->moments[0]) {
        vf buffer = moment(run, rule, 0, i, lanes);
        g = vf_momentum(rule, g, &buffer);
        store(run->moments[0] + i, buffer, lanes);
    }
    store(run->param + i, vf_sgd(rule, g, p), lanes);
}

static void sgd(sbi_update_run run, sbi_update_rule rule) {
    EACH_VECTOR(run.n, sgd_vector(&run, &rule, i, lanes));
}

INLINE void adam_vector(const sbi_update_run *run, const sbi_update_rule *rule, int64_t i,
                        int lanes) {
    const vf p = vf_load_n(run->param + i, lanes);
    const vf g = vf_update_gradient(rule, vf_load_n(run->grad + i, lanes), p);
    vf m = moment(run, rule, 0, i, lanes), v = moment(run, rule, 1, i, lanes);
    const vf stepped = vf_adam(rule, g, p, &m, &v);
    store(run->moments[0] + i, m, lanes);
    store(run->moments[1] + i, v, lanes);
    store(run->param + i, stepped, lanes);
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
    EACH_VECTOR(n, store(x + i, vf_clip_value(vf_load_n(x + i, lanes), limit), lanes));
}

const struct sbi_update_kernels KERNEL(update_kernels) = {sgd, adam, squares, scale, clamp};
