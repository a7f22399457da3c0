/* What indexing and the graph operations share: checked indices, and the scatter primitive. */
#ifndef SBI_OPS_EDGES_H
#define SBI_OPS_EDGES_H

#include "base/args/gather.h"
#include "base/args/scatter.h"
#include "ops/frame.h"

/* Checks the indices, and gives a temporary that holds them as int64, none of them negative. */
sb_status sbi_frame_indices(sbi_frame *frame, const sbi_view *index, const sbi_index_range *range,
                            const sb_tensor **checked);

/* sb_take, for checked indices and an axis that is not negative. It records nothing. */
sb_status sbi_take_checked(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *index, int axis);

/* The scatter primitive's operands. `to` and `from` are checked indices; the others may have any
 * type and strides. Only the C order of their elements matters. */
typedef struct sbi_edges {
    const sb_tensor *to, *from, *weights, *x, *result, *grad;
    int64_t sources, destinations, width, heads;
} sbi_edges;

/* Declares an input (2, edges), checks it against `sources` and `destinations`, and sets `from` and
 * `to`. */
sb_status sbi_frame_edge_index(sbi_frame *frame, sbi_edges *edges, const char *op,
                               const sb_tensor *edge_index);

/* Declares an output of this shape, and runs the primitive into it. */
sb_status sbi_frame_scatter(sbi_frame *frame, sb_tensor **out, sbi_scatter_op op,
                            const sbi_edges *edges, int ndim, const int64_t *shape);

/* The same in a frame of its own, for rules. *out must be NULL. */
sb_status sbi_scatter(sb_context *context, sb_tensor **out, sbi_scatter_op op,
                      const sbi_edges *edges, int ndim, const int64_t *shape);

#endif
