/* Picking and placing elements by index. Elements of any type keep their type and their bits.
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

/* The rows of weight (rows, dim) that `ids` (...) name, as (..., dim). No id may be negative. */
SB_API sb_status sb_embedding(sb_context *context, sb_tensor **out, const sb_tensor *ids,
                              const sb_tensor *weight, const sb_embedding_options *options);

/* What becomes of an element and the sources that reach it. The numbers never change. */
typedef enum sb_put_mode {
    SB_PUT_SET, /* the last source replaces it */
    SB_PUT_SUM,
    SB_PUT_PROD,
    SB_PUT_MAX,
    SB_PUT_MIN,
    SB_PUT_MEAN /* of integers, rounded down */
} sb_put_mode;

/* All zeros but `size` are the defaults. */
typedef struct sb_put_options {
    size_t size;
    sb_put_mode mode;
    bool exclude_self;   /* an element that a source reaches takes no part itself */
    bool allow_negative; /* negative indices count from the end, and are no error */
} sb_put_options;

/* The reverse of sb_gather, and PyTorch's scatter_reduce: a copy of x in which, for axis 1,
 * src[i, j, k] has gone to [i, index[i, j, k], k], in ascending order of j.
 *
 * `index` and `src` broadcast to a shape that has as many axes as x, and is no longer along the
 * others. So an index of shape (n, 1) places whole rows. src is cast to the result's type, which is
 * x's, or float32 where floats are combined. *out may be x, and only those elements are written. */
SB_API sb_status sb_put_along_axis(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                   const sb_tensor *index, const sb_tensor *src, int axis,
                                   const sb_put_options *options);

/* The positions of the elements that are not zero, in C order, as int64 (count, x's axes). */
SB_API sb_status sb_nonzero(sb_context *context, sb_tensor **out, const sb_tensor *x);

#endif
