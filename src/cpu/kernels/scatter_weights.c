/* The gradient of the weights: a sum over each edge's columns. */
#include "cpu/kernels/scatter.h"
#include "cpu/kernels/sum.h"

/* The columns of one head, at the two ends of one edge. `result` is NULL for a sum or a mean. */
typedef struct ends {
    const float *x, *grad, *result;
    float weight;
} ends;

INLINE vf weight_terms(ends e, int64_t at, int lanes) {
    const vf x = load_lanes(e.x + at, lanes);
    vf grad = load_lanes(e.grad + at, lanes);
    if (e.result) {
        grad *= is_extreme(vf_splat(e.weight) * x, load_lanes(e.result + at, lanes));
    }
    return grad * x;
}

INLINE float sum_chunk(ends e, int64_t at, int64_t end) {
    lane_sums sums;
    lane_sums_zero(&sums);
    for (; at < end; at += SUM_LANES) {
        UNROLL
        for (int v = 0; v < SUM_VECTORS; v++) {
            const int64_t left = end - at - v * LANES;
            if (left > 0) {
                sums.part[v] += weight_terms(e, at + v * LANES, (int)sbi_min(left, LANES));
            }
        }
    }
    return lane_sums_fold(&sums);
}

/* The contract's tree, from the top: at most SBI_SUM_CHUNK spans of a power of SBI_SUM_CHUNK. */
static float sum_long(const ends *e, int64_t at, int64_t end) { // NOLINT(misc-no-recursion)
    if (end - at <= SBI_SUM_CHUNK) {
        return sum_chunk(*e, at, end);
    }
    int64_t span = SBI_SUM_CHUNK, count = 0;
    while (sbi_ceil_div(end - at, span) > SBI_SUM_CHUNK) {
        span *= SBI_SUM_CHUNK;
    }
    float sums[SBI_SUM_CHUNK];
    for (; at < end; at += span) {
        sums[count++] = sum_long(e, at, sbi_min(end, at + span));
    }
    return KERNEL(sum)(sums, count);
}

void KERNEL(scatter_weight_gradient)(const sbi_scatter_plan *plan, sbi_scatter_part part) {
    const sbi_scatter_plan p = *plan;
    const int64_t features = p.width / p.heads;
    for (int64_t edge = part.first; edge < part.end; edge++) {
        const int64_t later = sbi_min(edge + AHEAD / 2, part.end - 1);
        for (int64_t c = 0; c < sbi_min(p.width, 8 * LINE); c += LINE) {
            prefetch_l1(p.x, p.from[later] * p.width + c);
            prefetch_l1(p.grad, p.to[later] * p.width + c);
        }
        for (int64_t head = 0; head < p.heads; head++) {
            const int64_t at = edge * p.heads + head, to = p.to[edge] * p.width + head * features;
            const ends e = {p.x + p.from[edge] * p.width + head * features, p.grad + to,
                            p.result ? p.result + to : NULL, p.result ? p.weights[at] : 1};
            const float sum =
                features <= SBI_SUM_CHUNK ? sum_chunk(e, 0, features) : sum_long(&e, 0, features);
            p.out[at] = vf_canonical(vf_splat(sum))[0];
        }
    }
}
