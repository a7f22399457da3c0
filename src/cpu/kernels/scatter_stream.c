/* Reductions without a sort: the edges pass in order, and each meets its destination in memory. */
#include "cpu/kernels/scatter.h"

/* `least` is for a min, and for a max as -min(-t). */
INLINE vf combine(vf state, vf term, bool least) {
    if (least) {
        return vf_minimum(state, term);
    }
    return state + term;
}

INLINE void combine_row(float *states, const float *row, float weight, int64_t n, bool least) {
    int64_t c = 0;
    for (; c + LANES <= n; c += LANES) {
        const vf term = vf_splat(weight) * vf_load(row + c);
        vf_store(states + c, combine(vf_load(states + c), term, least));
    }
    UNROLL
    for (int i = 0; i < LANES - 1; i++) { /* a partial store would stall the next load of it */
        if (c + i >= n) {
            break;
        }
        const float state = states[c + i], term = weight * row[c + i];
        states[c + i] = least ? combine(vf_splat(state), vf_splat(term), true)[0] : state + term;
    }
}

INLINE void prefetch_row(const float *base, int64_t offset, int64_t n) {
    for (int64_t c = 0; c < n; c += LINE) {
        prefetch_l1(base, offset + c);
    }
}

INLINE void stream(const sbi_scatter_plan *plan, const int64_t *edges, int64_t count,
                   int64_t features, int64_t heads, bool least) {
    const int64_t *to = plan->to, *from = plan->from, width = heads * features;
    const float *x = plan->x, *weights = plan->weights;
    const float sign = least && plan->op == SBI_SCATTER_MAX ? -1 : 1;
    const bool prefetch = width > 1 && plan->prefetch;
    float *out = plan->out;
    for (int64_t k = 0; k < count; k++) {
        if (prefetch) {
            const int64_t later = edges[sbi_min(k + AHEAD, count - 1)];
            prefetch_row(out, to[later] * width, width);
            prefetch_row(x, (from ? from[later] : later) * width, width);
        }
        const int64_t e = edges[k];
        float *states = out + to[e] * width;
        const float *row = x + (from ? from[e] : e) * width;
        for (int64_t head = 0; head < heads; head++) {
            combine_row(states + head * features, row + head * features,
                        weights ? sign * weights[e * heads + head] : sign, features, least);
        }
    }
}

void KERNEL(scatter_stream)(const sbi_scatter_plan *plan, const int64_t *edges, int64_t count) {
    const int64_t heads = plan->heads, width = plan->width;
    const bool least = plan->op > SBI_SCATTER_MEAN;
    if (least) {
        stream(plan, edges, count, width / heads, heads, true);
    } else if (heads > 1 && width == 8 * heads) {
        stream(plan, edges, count, 8, heads, false);
    } else if (heads > 1) {
        stream(plan, edges, count, width / heads, heads, false);
    } else {
        switch (width) { /* the usual widths, as constants */
        case 1: stream(plan, edges, count, 1, 1, false); break;
        case 8: stream(plan, edges, count, 8, 1, false); break;
        case 16: stream(plan, edges, count, 16, 1, false); break;
        case 32: stream(plan, edges, count, 32, 1, false); break;
        default: stream(plan, edges, count, width, 1, false);
        }
    }
}

INLINE vf finished(vf state, sbi_scatter_op op, int64_t count) {
    if (op == SBI_SCATTER_MEAN && count > 1) {
        state /= vf_splat((float)count);
    } else if (op > SBI_SCATTER_MEAN && count == 0) {
        state = vf_splat(0);
    } else if (op == SBI_SCATTER_MAX) {
        state = -state;
    }
    return vf_canonical(state);
}

INLINE void finish_row(float *states, int64_t n, sbi_scatter_op op, int64_t count) {
    int64_t c = 0;
    for (; c + LANES <= n; c += LANES) {
        vf_store(states + c, finished(vf_load(states + c), op, count));
    }
    for (; c < n; c++) {
        states[c] = finished(vf_splat(states[c]), op, count)[0];
    }
}

void KERNEL(scatter_finish)(const sbi_scatter_plan *plan, int64_t first, int64_t end,
                            const int64_t *counts) {
    const int64_t width = plan->width;
    if (plan->op == SBI_SCATTER_SUM) {
        finish_row(plan->out + first * width, (end - first) * width, SBI_SCATTER_SUM, 0);
        return;
    }
    for (int64_t d = first; d < end; d++) {
        finish_row(plan->out + d * width, width, plan->op, counts[d]);
    }
}
