/* Picking elements by index. Elements of any type keep their type and their bits.
 *
 * Indices have any integer type. One that is out of range is an error, and nothing is written. The
 * gradient of an element that was picked several times is added up in the indices' C order. */
#ifndef SAMEBITS_INDEX_H
#define SAMEBITS_INDEX_H

#include "tensor.h"

/* NumPy's take: the result has x's shape with `axis` replaced by all the axes of `index`. Negative
 * indices count from the end. */
SB_API sb_status sb_take(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         const sb_tensor *index, int axis);

/* PyTorch's gather: for axis 1, result[i, j, k] = x[i, index[i, j, k], k]. `index` has as many axes
 * as x, and is no longer along the others. A negative index is an error. */
SB_API sb_status sb_gather(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *index, int axis);

/* All zeros but `size` are the defaults. */
typedef struct sb_embedding_options {
    size_t size;
    int64_t padding_index; /* the row whose gradient is +0; if negative, it counts from the end */
    bool has_padding;      /* whether to read `padding_index` */
} sb_embedding_options;

/* The rows of weight (rows, dim) that `ids` (...) name, as (..., dim). A negative id is an error.
 */
SB_API sb_status sb_embedding(sb_context *context, sb_tensor **out, const sb_tensor *ids,
                              const sb_tensor *weight, const sb_embedding_options *options);

#endif
