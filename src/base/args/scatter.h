/* The scatter primitive: reductions over edges, each of which goes from one row to another.
 *
 * Edge e has a term in each column c,
 *
 *     t[e, c] = weights[e, c / (width / heads)] * x[from[e], c]
 *
 * where an absent weight is 1 and an absent from[e] is e. "The edges into d" are those with
 * to[e] = d, in ascending order, so a back end sorts them stably and gives each row one owner. A
 * sum over edges is a chain from +0, and nothing is fused. NaN is made canonical. */
#ifndef SBI_BASE_ARGS_SCATTER_H
#define SBI_BASE_ARGS_SCATTER_H

#include "base/backend.h"

typedef enum sbi_scatter_op {
    /* out[d, c], over t[e, c] for the edges into d; +0 if there are none. Numbered as the public
     * reductions are. */
    SBI_SCATTER_SUM,
    SBI_SCATTER_MEAN,
    SBI_SCATTER_MAX,
    SBI_SCATTER_MIN,
    /* out[d], int64: the number of edges into d. */
    SBI_SCATTER_COUNT,
    /* out[d, c] = grad[d, c] / the number of edges into d with t[e, c] = result[d, c]. */
    SBI_SCATTER_SHARE,
    /* The next two use u[e, c] = grad[to[e], c]; if there is a `result`, times 1 where
     * t[e, c] = result[to[e], c] and times 0 elsewhere.
     *
     * out[s, c] = the sum of weight * u[e, c] over the edges from s. It needs a `result`. */
    SBI_SCATTER_X_GRADIENT,
    /* out[e, h] = the contract's sum of u[e, c] * x[from[e], c] over the columns of head h. */
    SBI_SCATTER_WEIGHT_GRADIENT
} sbi_scatter_op;

/* Every view is in C order, and only its first element and these sizes matter. One that the
 * operation does not use is NULL. Anything but `out` may be empty. */
struct sbi_scatter_args {
    sbi_scatter_op op;
    int64_t edges, sources, destinations, width, heads;
    const sbi_view *to, *from;     /* [edges], int64, from SBI_GATHER_CHECK */
    const sbi_view *weights;       /* [edges, heads]; this and the rest are float32 */
    const sbi_view *x;             /* [sources, width] */
    const sbi_view *result, *grad; /* [destinations, width] */
    const sbi_view *out;
};

#endif
