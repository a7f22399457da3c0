/* Attention's forward pass for a few queries, where the parallel work lies along the keys. One
 * kernel lists the visible scores of each span of keys, the next runs each block of 256 of them as
 * its own chain, and the last adds the blocks in order. */
#include "gpu/kernels/attention_walk.h"

#define COLUMNS 16 /* of k, staged at once */

/* A query's row of AT_LISTS has, for each span of THREADS keys: */
#define LIST_COUNT 0
#define LIST_TOP 1
#define LIST_SCORES 2
#define LIST_PLACES (2 + THREADS) /* the keys, counted from the span's first */
#define LIST_SIZE ATTENTION_LIST_SIZE(THREADS)

/* The group has query `own`. Those that read the same keys are numbered together, for the cache. */
INLINE walk query_of(const attention_params *p, int64_t group) {
    walk w = {p, false};
    w.own = take_digit(&group, p->queries);
    w.head = take_digit(&group, p->heads);
    w.slice = take_digit(&group, p->slices);
    w.batch = group;
    w.key_head = quotient(w.head, p->group);
    w.other = most(0, w.own + p->lowest);
    w.end = least(p->keys, w.own + p->highest + 1);
    return w;
}

/* The dot of the query with key THREAD of the span. */
INLINE float key_dot(const walk *w, LOCAL float *room, GLOBAL const float *q, matrix keys) {
    float total = 0.0f, chain = 0.0f;
    for (int64_t left = 0; left < keys.columns; left += COLUMNS) {
        BARRIER();
        stage(room, COLUMNS + 1, THREADS, COLUMNS, keys, 0, left);
        BARRIER();
        for (int d = 0; d < (int)least(COLUMNS, keys.columns - left); d++) {
            chain = vf_fma(q[element(w, AT_Q, w->own, left + d)], room[THREAD * (COLUMNS + 1) + d],
                           chain);
        }
        if (left % BLOCK == BLOCK - COLUMNS) {
            total += chain;
            chain = 0.0f;
        }
    }
    return total + chain;
}

KERNEL(attention_lists, THREADS, attention_params, BUFFERS) {
    SHARED float room[THREADS * (COLUMNS + 1)];
    SHARED uint32_t visible[THREADS / 32];
    walk w = query_of(&p, GROUP);
    w.other += w.slice * THREADS;
    w.other_rows = (int)most(0, least(THREADS, w.end - w.other));
    const int64_t key = w.other + THREAD;
    const bool open =
        THREAD < w.other_rows && (!has(&w, AT_MASK) || mask[element(&w, AT_MASK, w.own, key)]);
    const float added = open && has(&w, AT_BIAS) ? bias[element(&w, AT_BIAS, w.own, key)] : 0.0f;
    const bool seen = open && !is_sunk(added);
    if (THREAD < THREADS / 32) {
        visible[THREAD] = 0;
    }
    const float score = key_dot(&w, room, q, rows_of(&w, AT_K, k)) * p.scale + added;
    BARRIER();
    ATOMIC_ADD(visible + THREAD / 32, (uint32_t)seen << THREAD % 32);
    room[THREAD] = seen ? score : -__builtin_inff();
    BARRIER();
    int rank = count_bits(visible[THREAD / 32] & ((1u << THREAD % 32) - 1));
    for (int word = 0; word < THREAD / 32; word++) {
        rank += count_bits(visible[word]);
    }
    lists += element(&w, AT_LISTS, w.own, w.slice * LIST_SIZE);
    if (seen) {
        lists[LIST_SCORES + rank] = score;
        lists[LIST_PLACES + rank] = (float)THREAD;
    }
    if (THREAD == THREADS - 1) {
        float top = -__builtin_inff();
        for (int j = 0; j < THREADS; j++) {
            top = vf_larger(room[j], top);
        }
        lists[LIST_COUNT] = (float)(rank + seen);
        lists[LIST_TOP] = top;
    }
}

/* A query's row of AT_PARTS has, for each block, the chains of v's columns and then that of l. */
KERNEL(attention_blocks, THREADS, attention_params, BUFFERS) {
    SHARED float weights[BLOCK];
    SHARED int64_t rows[BLOCK];
    const walk w = query_of(&p, GROUP);
    lists += element(&w, AT_LISTS, w.own, 0);
    float top = -__builtin_inff();
    int64_t start = -w.slice * BLOCK; /* of a span's list, in this block */
    for (int64_t span = 0; span < p.spans; span++) {
        GLOBAL const float *list = lists + span * LIST_SIZE;
        const int count = (int)list[LIST_COUNT];
        const int64_t j = start + THREAD;
        if (THREAD < count && j >= 0 && j < BLOCK) {
            weights[j] = list[LIST_SCORES + THREAD];
            rows[j] =
                element(&w, AT_V, w.other + span * THREADS + (int)list[LIST_PLACES + THREAD], 0);
        }
        top = vf_larger(list[LIST_TOP], top);
        start += count;
    }
    top = top == -__builtin_inff() ? 0.0f : top;
    const int length = (int)most(0, least(BLOCK, start));
    BARRIER();
    for (int j = THREAD; j < length; j += THREADS) {
        weights[j] = vf_exp_nonpositive(weights[j] - top);
    }
    BARRIER();
    for (int64_t c = THREAD; c <= p.width; c += THREADS) {
        float chain = 0.0f;
        _Pragma("unroll 8") for (int j = 0; j < length; j++) {
            chain = vf_fma(weights[j], c < p.width ? v[rows[j] + c * p.views[AT_V].column] : 1.0f,
                           chain);
        }
        parts[element(&w, AT_PARTS, w.own, w.slice * (p.width + 1) + c)] = chain;
    }
    if (THREAD == 0 && w.slice == 0) {
        statistics[element(&w, AT_STATISTICS, 0, w.own)] = top;
    }
}

KERNEL(attention_totals, THREADS, attention_params, BUFFERS) {
    const walk w = query_of(&p, GROUP);
    const int64_t c = w.slice * THREADS + THREAD;
    if (c >= p.width) {
        return;
    }
    parts += element(&w, AT_PARTS, w.own, 0);
    float total = 0.0f, l = 0.0f;
    for (int64_t block = 0; block < p.blocks; block++, parts += p.width + 1) {
        total += parts[c];
        l += parts[p.width];
    }
    out[element(&w, AT_OUT, w.own, c)] = vf_canonical(result_of(total, l));
    if (c == 0) {
        statistics[element(&w, AT_STATISTICS, 1, w.own)] = l;
    }
}
