/* Reductions over groups of edges. A tile of columns stays in registers while a group's rows pass,
 * so each element of the result is written once. */
#include "cpu/kernels/scatter.h"

typedef enum method {
    ADD,   /* sum and mean */
    LEAST, /* min, and max as -min(-t) */
    TIES,
    ROUTE /* x's gradient: the groups are sources, and the rows are destinations */
} method;

enum {
    MOST_VECTORS = LANES == 16 ? 4 : 8
};

/* The columns from `left`, all of one head. Only the last vector may be short. */
typedef struct tile {
    int64_t left, head;
    int lanes;
} tile;

#define EACH_VECTOR(statement)                                                                     \
    UNROLL                                                                                         \
    for (int v = 0; v < vectors; v++) {                                                            \
        const int lanes = v == vectors - 1 ? t.lanes : LANES, at = v * LANES;                      \
        (void)lanes, (void)at;                                                                     \
        statement;                                                                                 \
    }

/* A group's state after one more row. `own` is the group's row of the result, or for ROUTE of x. */
INLINE vf step(method how, vf state, vf weight, vf row, const float *own, const float *grad,
               int lanes) {
    switch (how) {
    case ADD: return state + weight * row;
    case LEAST: return vf_minimum(state, weight * row);
    case TIES: {
        const vm tie = vf_equal(weight * row, load_lanes(own, lanes));
        return vf_from_bits(vf_to_bits(state) - vu_select(tie, vu_splat(~0u), vu_splat(0)));
    }
    default: {
        const vf chosen = is_extreme(weight * load_lanes(own, lanes), row);
        return state + weight * (load_lanes(grad, lanes) * chosen);
    }
    }
}

INLINE void reduce_tile(const sbi_scatter_plan *plan, int64_t first, int64_t end, tile t,
                        method how, int vectors) {
    const int64_t *starts = plan->groups.starts, *rows = plan->groups.rows;
    const int64_t *edges = plan->groups.edges, last = plan->groups.places - 1;
    const int64_t width = plan->width, heads = plan->heads;
    const float *weights = plan->weights, *table = how == ROUTE ? plan->result : plan->x;
    const float *owns = how == ROUTE ? plan->x : how == TIES ? plan->result : table;
    const float *grads = how == ROUTE || how == TIES ? plan->grad : table;
    const float sign = how == LEAST && plan->op == SBI_SCATTER_MAX ? -1 : 1;
    const bool mean = plan->op == SBI_SCATTER_MEAN;
    float *out = plan->out;
    const bool grouped = how != ROUTE || starts;
    int64_t k = grouped ? starts[first] : first;
    for (int64_t group = first; group < end; group++) {
        const int64_t stop = grouped ? starts[group + 1] : group + 1, n = stop - k;
        const int64_t own = group * width + t.left;
        vf state[MOST_VECTORS];
        EACH_VECTOR(state[v] = vf_splat(how != LEAST ? 0 : n > 0 ? __builtin_inff() : sign * 0))
        for (; k < stop; k++) {
            const int64_t later = sbi_min(k + AHEAD, last), row = rows[k] * width + t.left;
            prefetch_floats(table, rows[later] * width + t.left, vectors * LANES);
            if (how == ROUTE) {
                prefetch_floats(grads, rows[later] * width + t.left, vectors * LANES);
            }
            vf weight = vf_splat(sign);
            if (weights) {
                prefetch_l1(weights, edges[later] * heads + t.head);
                weight *= vf_splat(weights[edges[k] * heads + t.head]);
            }
            EACH_VECTOR(state[v] = step(how, state[v], weight, load_lanes(table + row + at, lanes),
                                        how >= TIES ? owns + own + at : NULL,
                                        how == ROUTE ? grads + row + at : NULL, lanes))
        }
        if (how == ADD && mean && n > 1) {
            EACH_VECTOR(state[v] /= vf_splat((float)n))
        } else if (how == LEAST) {
            EACH_VECTOR(state[v] *= vf_splat(sign))
        } else if (how == TIES) {
            EACH_VECTOR(state[v] =
                            load_lanes(grads + own + at, lanes) / vf_from_integers((vi)state[v]))
        }
        EACH_VECTOR(vf_store_n(out + own + at, vf_canonical(state[v]), lanes))
    }
}

INLINE void reduce_part(const sbi_scatter_plan *plan, sbi_scatter_part part, method how) {
    const int64_t features = plan->width / plan->heads;
    for (int64_t left = part.left; left < part.right;) {
        const int64_t head = left / features;
        const int64_t room = sbi_min(part.right, (head + 1) * features) - left;
        int vectors = MOST_VECTORS;
        while (room <= (vectors - 1) * LANES) {
            vectors /= 2;
        }
        const tile t = {left, head, (int)sbi_min(LANES, room - (vectors - 1) * LANES)};
        if (MOST_VECTORS == 8 && vectors == 8) {
            reduce_tile(plan, part.first, part.end, t, how, MOST_VECTORS);
        } else if (vectors == 4) {
            reduce_tile(plan, part.first, part.end, t, how, 4);
        } else if (vectors == 2) {
            reduce_tile(plan, part.first, part.end, t, how, 2);
        } else {
            reduce_tile(plan, part.first, part.end, t, how, 1);
        }
        left += (vectors - 1) * LANES + t.lanes;
    }
}

static void reduce(const sbi_scatter_plan *plan, sbi_scatter_part part) {
    switch (plan->op) {
    case SBI_SCATTER_SUM:
    case SBI_SCATTER_MEAN: reduce_part(plan, part, ADD); break;
    case SBI_SCATTER_MAX:
    case SBI_SCATTER_MIN: reduce_part(plan, part, LEAST); break;
    case SBI_SCATTER_SHARE: reduce_part(plan, part, TIES); break;
    default: reduce_part(plan, part, ROUTE);
    }
}

const struct sbi_scatter_kernels KERNEL(scatter_kernels) = {
    reduce, KERNEL(scatter_weight_gradient), KERNEL(scatter_stream), KERNEL(scatter_finish)};
