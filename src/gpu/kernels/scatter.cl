/* Reductions over edges that are sorted by their own ends. */
#include "gpu/kernels/items.h"
#include "gpu/kernels/layout.h"
#include "gpu/kernels/scatter_params.h"

#define BATCH 4 /* terms whose loads a thread has under way together */
#define TERMS (4 * BATCH * SCATTER_THREADS)

typedef struct operands {
    GLOBAL const int64_t *other;
    GLOBAL const float *weights, *x, *result, *grad;
} operands;

/* `counts` is zeroed int64s, seen as their halves, the low one first. */
KERNEL(scatter_count, SCATTER_THREADS, scatter_params, GLOBAL uint32_t *counts,
       GLOBAL const int64_t *own) {
    const int64_t edge = GROUP * SCATTER_THREADS + THREAD;
    if (edge < p.edges) {
        GLOBAL uint32_t *count = counts + 2 * (p.out + own[p.own + edge]);
        if (ATOMIC_ADD(count, 1) == 0xffffffff) {
            ATOMIC_ADD(count + 1, 1);
        }
    }
}

/* starts[row], for 0 to p.rows: how many items have a lower key. */
KERNEL(scatter_starts, SCATTER_THREADS, scatter_params, GLOBAL uint32_t *starts,
       GLOBAL const uint64_t *items) {
    const int64_t row = GROUP * SCATTER_THREADS + THREAD;
    if (row <= p.rows) {
        int64_t low = 0;
        for (int64_t high = p.edges; low < high;) {
            const int64_t middle = (low + high) / 2;
            const bool before = item_key(items[middle]) < row;
            low = before ? middle + 1 : low;
            high = before ? high : middle;
        }
        starts[row] = (uint32_t)low;
    }
}

INLINE float one_if_equal(float a, float b) {
    return a == b ? 1.0f : 0.0f;
}

/* Without own ends, nothing was sorted and each edge is its row's only one. */
INLINE int64_t start_of(const scatter_params *p, GLOBAL const uint32_t *starts, int64_t row) {
    return p->own == SCATTER_ABSENT ? least(row, p->edges) : starts[least(row, p->rows)];
}

/* The terms of a batch of items in one column. Each loop's loads are independent. */
INLINE void form_terms(float *terms, const scatter_params *p, operands in, const uint64_t *items,
                       int64_t column, int64_t head) {
    int64_t own[BATCH], other[BATCH];
    float weights[BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        const int64_t edge = item_position(items[i]);
        own[i] = item_key(items[i]) * p->width + column;
        other[i] = p->other == SCATTER_ABSENT ? edge : in.other[p->other + edge];
        weights[i] =
            p->weights == SCATTER_ABSENT ? 1.0f : in.weights[p->weights + edge * p->heads + head];
    }
    const bool backwards = p->op == SCATTER_X_GRADIENT;
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        other[i] = other[i] * p->width + column;
        terms[i] = weights[i] * in.x[p->x + (backwards ? own[i] : other[i])];
    }
    if (backwards) {
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            const float chosen = one_if_equal(terms[i], in.result[p->result + other[i]]);
            terms[i] = weights[i] * (in.grad[p->grad + other[i]] * chosen);
        }
    } else if (p->op == SCATTER_SHARE) {
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            terms[i] = one_if_equal(terms[i], in.result[p->result + own[i]]);
        }
    }
}

/* Takes in terms[first], terms[first + gap]... before `end`. For ties, the state is a count's bits.
 */
INLINE float take_in(int op, float state, LOCAL const float *terms, int first, int end, int gap) {
    if (op == SCATTER_MAX || op == SCATTER_MIN) {
        for (int i = first; i < end; i += gap) {
            state = op == SCATTER_MAX ? vf_maximum(state, terms[i]) : vf_minimum(state, terms[i]);
        }
    } else if (op == SCATTER_SHARE) {
        for (int i = first; i < end; i += gap) {
            state = vf_from_bits(vf_to_bits(state) + (terms[i] != 0.0f));
        }
    } else {
        for (int i = first; i < end; i += gap) {
            state += terms[i];
        }
    }
    return state;
}

/* A group has a block of columns of a few rows, whose edges are one stretch of the items. All its
 * threads form the terms of that stretch, however unevenly the rows share it, and then each
 * element's thread takes in its own, in order. */
KERNEL(scatter_rows, SCATTER_THREADS, scatter_params, GLOBAL float *out,
       GLOBAL const uint64_t *items, GLOBAL const uint32_t *starts, GLOBAL const int64_t *other,
       GLOBAL const float *weights, GLOBAL const float *x, GLOBAL const float *result,
       GLOBAL const float *grad) {
    SHARED float terms[TERMS];
    const operands in = {other, weights, x, result, grad};
    const int bits = p.column_bits, rows = SCATTER_THREADS >> bits,
              lane = THREAD & ((1 << bits) - 1);
    const int64_t band = quotient(GROUP, p.blocks), row = band * rows + (THREAD >> bits);
    const int64_t wanted = ((GROUP - band * p.blocks) << bits) + lane;
    const int64_t column = least(wanted, p.width - 1), head = quotient(column, p.features);
    const int64_t first = start_of(&p, starts, row), end = start_of(&p, starts, row + 1);
    const int64_t group_end = start_of(&p, starts, (band + 1) * rows);
    float state = end == first          ? 0.0f
                  : p.op == SCATTER_MAX ? vf_from_bits(0xff800000)
                  : p.op == SCATTER_MIN ? vf_from_bits(0x7f800000)
                                        : 0.0f;
    for (int64_t base = start_of(&p, starts, band * rows); base < group_end;
         base += TERMS >> bits) {
        const int count = (int)least(TERMS >> bits, group_end - base);
        for (int slot = THREAD >> bits; slot < count; slot += BATCH * rows) {
            uint64_t batch[BATCH];
            float formed[BATCH];
            UNROLL
            for (int i = 0; i < BATCH; i++) {
                const int64_t at = base + vi_smaller(slot + i * rows, count - 1);
                batch[i] = p.own == SCATTER_ABSENT ? item_of((uint32_t)at, at) : items[at];
            }
            form_terms(formed, &p, in, batch, column, head);
            UNROLL
            for (int i = 0; i < BATCH; i++) {
                terms[((slot + i * rows) << bits) + lane] = formed[i];
            }
        }
        BARRIER();
        const int from = (int)least(most(first - base, 0), count),
                  to = (int)least(most(end - base, 0), count);
        state = take_in(p.op, state, terms + lane, from << bits, to << bits, 1 << bits);
        BARRIER();
    }
    if (row < p.rows && wanted < p.width) {
        const int64_t at = row * p.width + column;
        if (p.op == SCATTER_SHARE) {
            state = grad[p.grad + at] / (float)vf_to_bits(state);
        } else if (p.op == SCATTER_MEAN && end > first) {
            state /= (float)(uint32_t)(end - first);
        }
        out[p.out + at] = vf_canonical(state);
    }
}

/* out[edge, head, block]: each run of 32 threads sums a chunk of a head's columns. */
KERNEL(scatter_weight_gradient, SCATTER_THREADS, scatter_params, GLOBAL float *out,
       GLOBAL const int64_t *own, GLOBAL const int64_t *other, GLOBAL const float *weights,
       GLOBAL const float *x, GLOBAL const float *result, GLOBAL const float *grad) {
    SHARED float room[SCATTER_THREADS];
    const int64_t chunk = GROUP * (SCATTER_THREADS / SCATTER_LANES) + THREAD / SCATTER_LANES;
    const int64_t at = quotient(chunk, p.blocks), edge = quotient(at, p.heads);
    const int64_t left = (chunk - at * p.blocks) * SCATTER_CHUNK;
    float sum = 0.0f;
    if (edge < p.edges) {
        const int64_t column = (at - edge * p.heads) * p.features + left;
        const int64_t to = own[p.own + edge] * p.width + column;
        const int64_t from =
            (p.other == SCATTER_ABSENT ? edge : other[p.other + edge]) * p.width + column;
        const int count = (int)least(SCATTER_CHUNK, p.features - left);
        for (int c = THREAD % SCATTER_LANES; c < count; c += SCATTER_LANES) {
            const float value = x[p.x + from + c];
            float u = grad[p.grad + to + c];
            if (p.result != SCATTER_ABSENT) {
                u *= one_if_equal(weights[p.weights + at] * value, result[p.result + to + c]);
            }
            sum += u * value;
        }
    }
    sum = fold_sum(room, sum);
    if (edge < p.edges && THREAD % SCATTER_LANES == 0) {
        out[p.out + chunk] = vf_canonical(sum);
    }
}
