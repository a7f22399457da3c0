/* Retrace's sums over actions. Each lane takes one element, so that its chain runs in order. */
#include "cpu/kernels/table.h"
#include "cpu/scan_block.h"

enum {
    AHEAD = 1024,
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

INLINE void add_dense(const sbi_expectations *e, sums *s, int64_t i, int count) {
    vf policy[ROOM], weights[ROOM], next_q[ROOM];
    load_dense(policy, e->policy.data + i * count, count);
    load_dense(next_q, e->next_q.data + i * count, count);
    const bool shared = e->weights.data == e->policy.data;
    if (!shared) {
        load_dense(weights, e->weights.data + i * count, count);
    }
    UNROLL
    for (int a = 0; a < count; a++) {
        add_action(s, e->first + a, policy[a], shared ? policy[a] : weights[a], next_q[a]);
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

/* `dense` is load_dense's count, or 0. */
INLINE void run_vector(const sbi_expectations *e, int64_t i, int lanes, int dense) {
    const vf zero = vf_splat(0);
    sums s = {vf_load_n(e->actions + i, lanes), zero,
              e->first ? vf_load_n(e->taken + i, lanes) : zero};
    if (dense) {
        add_dense(e, &s, i, dense);
    } else {
        add_any(e, &s, i, lanes);
    }
    vf_store_n(e->expected + i, (e->first ? vf_load_n(e->expected + i, lanes) : zero) + s.chain,
               lanes);
    vf_store_n(e->taken + i, s.taken, lanes);
}

INLINE int64_t run_dense(const sbi_expectations *e, int count) {
    int64_t i = 0;
    for (; i + LANES <= e->n; i += LANES) {
        run_vector(e, i, LANES, count);
        /* Towards the end, into the next row, which the hardware can't foresee. */
        const int64_t ahead = i * count + AHEAD + (i * count + AHEAD < e->n * count ? 0 : e->jump);
        UNROLL
        for (int at = 0; at < count * LANES; at += LINE) {
            prefetch_l1(e->policy.data, ahead + at);
            prefetch_l1(e->next_q.data, ahead + at);
        }
    }
    return i;
}

void KERNEL(expectations)(const sbi_expectations *line) {
    const sbi_expectations e = *line;
    int64_t i = 0;
    if (e.policy.stride == e.count && e.weights.stride == e.count && e.next_q.stride == e.count) {
        switch (e.count) {
        case 2: i = run_dense(&e, 2); break;
        case 4: i = run_dense(&e, 4); break;
        case 8: i = run_dense(&e, 8); break;
        default: break;
        }
    }
    for (; i < e.n; i += LANES) {
        run_vector(&e, i, (int)sbi_min(LANES, e.n - i), 0);
    }
}
