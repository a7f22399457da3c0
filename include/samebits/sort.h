/* Sorting along one axis, of fewer than 2^32 elements.
 *
 * NaN is the greatest value and the two zeros are equal. Equal elements keep their order, whichever
 * way the sort runs. Values are float32, or of x's type for integers and bools; indices are int64.
 */
#ifndef SAMEBITS_SORT_H
#define SAMEBITS_SORT_H

#include "tensor.h"

SB_API sb_status sb_sort(sb_context *context, sb_tensor **values, sb_tensor **indices,
                         const sb_tensor *x, int axis, bool descending);

/* The indices alone. */
SB_API sb_status sb_argsort(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                            bool descending);

/* The first k of a sort, which descends if `largest`. */
SB_API sb_status sb_topk(sb_context *context, sb_tensor **values, sb_tensor **indices,
                         const sb_tensor *x, int64_t k, int axis, bool largest);

#endif
