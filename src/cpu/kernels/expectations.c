/* Retrace's sums over actions. Each lane takes one element, so that its chain runs in order. */
#include "cpu/kernels/table.h"
#include "cpu/scan_block.h"

enum {
    AHEAD = 2048,
    ROOM = NARROW > 8 ? NARROW : 8 /* vectors for load_dense */
};

typedef struct sums {
    vf actions, chain, taken;
} sums;

INLINE void add_action(sums *s, int64_t action, vf policy, vf weight, vf next_q) {
    s->chain = vf_fma(weight, next_q, s->chain);
    s->taken = vf_select(vf_differs(s->actions, vf_splat((float)action)), s->taken, policy);
}

/* LANES elements of `count` actions each, end to end; count is a constant power of two. */
INLINE void load_dense(vf x[ROOM], const float *from, int count) {
    if (count >= NARROW) {
        UNROLL
        for (int i = 0; i < count; i += NARROW) {
            vf_load_narrow(x + i, from + i, count);
        }
        return;
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        x[i] = vf_load(from + i * LANES);
    }
    UNROLL
    for (int pass = 0; pass < 3; pass++) {
        if (1 << pass < count) {
            vf sorted[ROOM];
            UNROLL
            for (int i = 0; i < count; i++) {
                sorted[i] = vf_unzip(x[2 * i % count], x[2 * i % count + 1], 2 * i >= count);
            }
            UNROLL
            for (int i = 0; i < count; i++) {
                x[i] = sorted[i];
            }
        }
    }
}

static void load_any(vf square[LANES], sbi_rows from, int64_t i, int64_t action, int lanes,
                     int count) {
    vf_load_square(square, from.data + i * from.stride + action, from.stride, lanes, count);
}

INLINE void add_any(const sbi_expectations *e, sums *s, int64_t i, int lanes) {
    const bool shared = e->weights.data == e->policy.data && e->weights.stride == e->policy.stride;
    for (int64_t start = 0; start < e->count; start += LANES) {
        const int count = (int)sbi_min(LANES, e->count - start);
        vf policy[LANES], weights[LANES], next_q[LANES];
        load_any(policy, e->policy, i, start, lanes, count);
        load_any(next_q, e->next_q, i, start, lanes, count);
        if (!shared) {
            load_any(weights, e->weights, i, start, lanes, count);
        }
        for (int a = 0; a < count; a++) {
            add_action(s, e->first + start + a, policy[a], shared ? policy[a] : weights[a],
                       next_q[a]);
        }
    }
}

static void run_any(const sbi_expectations *e, int64_t i, int lanes) {
    const vf zero = vf_splat(0);
    sums s = {vf_load_n(e->actions + i, lanes), zero,
              e->first ? vf_load_n(e->taken + i, lanes) : zero};
    add_any(e, &s, i, lanes);
    vf_store_n(e->expected + i, (e->first ? vf_load_n(e->expected + i, lanes) : zero) + s.chain,
               lanes);
    vf_store_n(e->taken + i, s.taken, lanes);
}

/* Whole vectors of elements that have only `count` actions. Returns how many elements that was. */
INLINE int64_t run_dense(const sbi_expectations *line, int count, bool shared) {
    const sbi_expectations e = *line;
    const vf zero = vf_splat(0);
    int64_t i = 0;
    for (; i + LANES <= e.n; i += LANES) {
        vf policy[ROOM], weights[ROOM], next_q[ROOM];
        load_dense(policy, e.policy.data + i * count, count);
        load_dense(next_q, e.next_q.data + i * count, count);
        if (!shared) {
            load_dense(weights, e.weights.data + i * count, count);
        }
        sums s = {vf_load(e.actions + i), zero, zero};
        UNROLL
        for (int a = 0; a < count; a++) {
            add_action(&s, a, policy[a], shared ? policy[a] : weights[a], next_q[a]);
        }
        vf_store(e.expected + i, zero + s.chain);
        vf_store(e.taken + i, s.taken);

        /* Towards the end, into the next row, which the hardware can't foresee. */
        const int64_t ahead = i * count + AHEAD + (i * count + AHEAD < e.n * count ? 0 : e.jump);
        UNROLL
        for (int at = 0; at < count * LANES; at += LINE) {
            prefetch_l2(e.policy.data, ahead + at);
            prefetch_l2(e.next_q.data, ahead + at);
        }
    }
    return i;
}

static __attribute__((noinline)) int64_t try_dense(const sbi_expectations *e) {
    const bool shared = e->weights.data == e->policy.data;
    if (e->first != 0 || e->policy.stride != e->count || e->weights.stride != e->count ||
        e->next_q.stride != e->count) {
        return 0;
    }
    switch (e->count) {
    case 2: return shared ? run_dense(e, 2, true) : run_dense(e, 2, false);
    case 4: return shared ? run_dense(e, 4, true) : run_dense(e, 4, false);
    case 8: return shared ? run_dense(e, 8, true) : run_dense(e, 8, false);
    default: return 0;
    }
}

void KERNEL(expectations)(const sbi_expectations *line) {
    for (int64_t i = try_dense(line); i < line->n; i += LANES) {
        run_any(line, i, (int)sbi_min(LANES, line->n - i));
    }
}
