/* Rearranging elements of any type, with their bits kept. Negative axes count from the end.
 *
 * With *out NULL, the calls down to sb_select give a view of x's storage, not a copy. */
#ifndef SAMEBITS_SHAPE_H
#define SAMEBITS_SHAPE_H

#include "tensor.h"

/* One size may be -1, for whatever is left. It copies only if the strides allow no view. */
SB_API sb_status sb_reshape(sb_context *context, sb_tensor **out, const sb_tensor *x, int ndim,
                            const int64_t *shape);
/* Axis i of the result is axis axes[i] of x. */
SB_API sb_status sb_permute(sb_context *context, sb_tensor **out, const sb_tensor *x, int ndim,
                            const int *axes);
SB_API sb_status sb_transpose(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis0,
                              int axis1);
SB_API sb_status sb_broadcast_to(sb_context *context, sb_tensor **out, const sb_tensor *x, int ndim,
                                 const int64_t *shape);
/* Python's x[start:stop:step] along one axis. INT64_MAX and INT64_MIN reach either end. */
SB_API sb_status sb_slice(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                          int64_t start, int64_t stop, int64_t step);
/* Python's x[index] along one axis, which the result lacks. */
SB_API sb_status sb_select(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                           int64_t index);

/* A copy. If *out is given, x is broadcast to its shape and cast to its type. */
SB_API sb_status sb_copy(sb_context *context, sb_tensor **out, const sb_tensor *x);

/* x on the context's device: a copy, or a reference to x if it is there already. */
SB_API sb_status sb_to_device(sb_context *context, sb_tensor **out, const sb_tensor *x);

/* Joins tensors along an axis. If their types differ, the result has that of their sum. */
SB_API sb_status sb_concat(sb_context *context, sb_tensor **out, const sb_tensor *const *tensors,
                           size_t count, int axis);

/* Surrounds x with `value`, a tensor of one element that is cast to x's type, or NULL for zero.
 * `widths` has two numbers for each of x's axes: how many go before, and how many after. */
SB_API sb_status sb_pad(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *value, const int64_t *widths);

/* Each matrix in the last two axes, with zeros below, or above, a diagonal. The main one is 0, and
 * those above it are positive. */
SB_API sb_status sb_triu(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         int64_t diagonal);
SB_API sb_status sb_tril(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         int64_t diagonal);

#endif
