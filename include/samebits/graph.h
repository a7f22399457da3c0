/* Reductions over the edges of a graph. docs/numerics.md gives the bits.
 *
 * Values are rounded to float32, and results are float32. Indices have any integer type and come in
 * any order; one that is negative or out of range is an error, and nothing is written. Each
 * destination takes its terms one by one, in the order of the edges. */
#ifndef SAMEBITS_GRAPH_H
#define SAMEBITS_GRAPH_H

#include "tensor.h"

/* The numbers never change. Terms that tie for a max or a min share its gradient equally. */
typedef enum sb_scatter_reduce {
    SB_SCATTER_SUM,
    SB_SCATTER_MEAN,
    SB_SCATTER_MAX,
    SB_SCATTER_MIN
} sb_scatter_reduce;

/* All zeros but `size` are the defaults. */
typedef struct sb_scatter_options {
    size_t size;
    sb_scatter_reduce reduce;
} sb_scatter_options;

/* Reduces row e of src (edges, ...) into row index[e] of a result (size, ...). A row that nothing
 * reaches is +0. */
SB_API sb_status sb_scatter(sb_context *context, sb_tensor **out, const sb_tensor *src,
                            const sb_tensor *index, int64_t size,
                            const sb_scatter_options *options);

/* The softmax of src (edges, ...) along axis 0, within each set of rows that have the same index.
 * Every index is below `size`. */
SB_API sb_status sb_segment_softmax(sb_context *context, sb_tensor **out, const sb_tensor *src,
                                    const sb_tensor *index, int64_t size);

/* sb_scatter of weights[e] * x[edge_index[0, e]] to edge_index[1, e], with the same bits, but
 * without a row for each edge in memory.
 *
 *     x           (nodes, ...)
 *     edge_index  (2, edges): the sources, then the destinations
 *     weights     NULL, (edges), or (edges, heads) for x of (nodes, heads, ...)
 *     result      (size, ...)
 *
 * x and the weights have gradients. */
SB_API sb_status sb_aggregate(sb_context *context, sb_tensor **out, const sb_tensor *x,
                              const sb_tensor *edge_index, const sb_tensor *weights, int64_t size,
                              const sb_scatter_options *options);

#endif
