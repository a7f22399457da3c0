/* Optimiser steps, the gradients' norm and clipping. A group works on a part of one tensor. */
#include "gpu/kernels/update_params.h"
#define sbi_update_rule step_rule
#include "math/optimizers.h"

/* OpenCL 1.2 has no tables of pointers, so each item's buffers are arguments of their own. */
/* clang-format off */
#define EACH_STEP(X) X(0) X(1) X(2) X(3) X(4)
#define EACH_GRADIENT(X) EACH_STEP(X) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) \
    X(15) X(16) X(17) X(18)
#define GRADIENT_BUFFER(i) , GLOBAL float *g##i
#define STATE_BUFFERS(i) , GLOBAL float *w##i, GLOBAL float *m##i, GLOBAL float *v##i
#define LATER_STEPS(X) X(1) X(2) X(3) X(4)
#define FIND_GRADIENT(i) if (GROUP >= p.starts[i]) { item = i, grad = g##i; }
#define FIND_STEP(i) \
    if (GROUP >= p.starts[i]) { item = i, grad = g##i, param = w##i, first = m##i, second = v##i; }
/* clang-format on */

KERNEL(update_step, UPDATE_THREADS, step_params,
       GLOBAL float *g0 LATER_STEPS(GRADIENT_BUFFER) EACH_STEP(STATE_BUFFERS)) {
    int item = 0;
    GLOBAL float *grad = g0, *param = w0, *first = m0, *second = v0;
    LATER_STEPS(FIND_STEP)
    const step_item it = p.items[item];
    const int64_t start = (GROUP - p.starts[item]) * UPDATE_EACH * UPDATE_THREADS + THREAD;
    float g[UPDATE_EACH], w[UPDATE_EACH], m[UPDATE_EACH], v[UPDATE_EACH];
    UNROLL
    for (int i = 0; i < UPDATE_EACH; i++) {
        const int64_t at = start + i * UPDATE_THREADS;
        const bool exists = at < it.count, has_past = exists && !it.rule.fresh;
        g[i] = exists ? grad[it.offsets[0] + at] : 0;
        w[i] = exists ? param[it.offsets[1] + at] : 0;
        m[i] = has_past && it.moments > 0 ? first[it.offsets[2] + at] : 0;
        v[i] = has_past && it.moments > 1 ? second[it.offsets[3] + at] : 0;
    }
    UNROLL
    for (int i = 0; i < UPDATE_EACH; i++) {
        const int64_t at = start + i * UPDATE_THREADS;
        if (at < it.count) {
            const float slope = vf_update_gradient(&it.rule, g[i], w[i]);
            if (p.is_adam) {
                w[i] = vf_adam(&it.rule, slope, w[i], &m[i], &v[i]);
                second[it.offsets[3] + at] = vf_canonical(v[i]);
            } else {
                w[i] = vf_sgd(&it.rule,
                              it.moments > 0 ? vf_momentum(&it.rule, slope, &m[i]) : slope, w[i]);
            }
            if (it.moments > 0) {
                first[it.offsets[2] + at] = vf_canonical(m[i]);
            }
            param[it.offsets[1] + at] = vf_canonical(w[i]);
        }
    }
}

/* The norm stays on the device, so the host never waits to learn whether to clip. */
KERNEL(update_clip, UPDATE_THREADS, gradient_params,
       GLOBAL const float *norm EACH_GRADIENT(GRADIENT_BUFFER)) {
    int item = 0;
    GLOBAL float *grad = g0;
    EACH_GRADIENT(FIND_GRADIENT)
    const float divisor = p.by_norm ? norm[p.norm_offset] + 1e-6f : 1;
    if (p.by_norm && divisor <= p.limit) {
        return;
    }
    const float factor = p.limit / divisor;
    const int64_t start = (GROUP - p.starts[item]) * UPDATE_EACH * UPDATE_THREADS + THREAD;
    const int64_t left = p.counts[item] - start;
    grad += p.offsets[item] + start;
    float g[UPDATE_EACH];
    UNROLL
    for (int i = 0; i < UPDATE_EACH; i++) {
        g[i] = i * UPDATE_THREADS < left ? grad[i * UPDATE_THREADS] : 0;
    }
    UNROLL
    for (int i = 0; i < UPDATE_EACH; i++) {
        if (i * UPDATE_THREADS < left) {
            grad[i * UPDATE_THREADS] =
                vf_canonical(p.by_norm ? g[i] * factor : vf_clip_value(g[i], p.limit));
        }
    }
}

/* This thread's lane of the sum of one chunk of n values. Adding +0 to a lane changes nothing. */
INLINE float lane_sum(GLOBAL const float *x, int64_t n, int64_t chunk, bool squared) {
    const int64_t start = chunk * UPDATE_CHUNK + THREAD % 32;
    float sum = 0;
    UNROLL
    for (int i = 0; i < UPDATE_CHUNK; i += 32) {
        const float value = start + i < n ? x[start + i] : 0;
        sum += squared ? value * value : value;
    }
    return sum;
}

KERNEL(update_squares, UPDATE_THREADS, gradient_params,
       GLOBAL float *sums EACH_GRADIENT(GRADIENT_BUFFER)) {
    SHARED float room[UPDATE_THREADS];
    int item = 0;
    GLOBAL float *grad = g0;
    EACH_GRADIENT(FIND_GRADIENT)
    const int64_t chunk = (GROUP - p.starts[item]) * UPDATE_RUNS + THREAD / 32;
    const float sum = fold_sum(room, lane_sum(grad + p.offsets[item], p.counts[item], chunk, true));
    if (THREAD % 32 == 0 && chunk * UPDATE_CHUNK < p.counts[item]) {
        sums[p.first_chunks[item] + chunk] = sum;
    }
}

/* Each level of the sum overwrites the start of the one below, which has been read by then. */
KERNEL(update_join, UPDATE_THREADS, join_params, GLOBAL float *totals, GLOBAL float *values) {
    SHARED float room[UPDATE_THREADS];
    int64_t n = p.bounds[GROUP + 1] - p.bounds[GROUP], first = 0;
    values += p.bounds[GROUP];
    while (n > 1) {
        const int64_t chunk = first + THREAD / 32, chunks = (n + UPDATE_CHUNK - 1) / UPDATE_CHUNK;
        const float sum = fold_sum(room, lane_sum(values, n, chunk, false));
        BARRIER();
        if (THREAD % 32 == 0 && chunk < chunks) {
            values[chunk] = sum;
        }
        first = first + UPDATE_RUNS < chunks ? first + UPDATE_RUNS : 0;
        n = first > 0 ? n : chunks;
        BARRIER();
    }
    if (THREAD == 0) {
        const float total = n > 0 ? values[0] : 0;
        totals[p.first + GROUP] = vf_canonical(p.takes_root ? vf_sqrt(total) : total);
    }
}
