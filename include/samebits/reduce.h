/* Reductions along axes, running sums, and the mean squared error.
 *
 * Several axes count as one, flattened in C order, however they are listed. Floats of other types
 * are rounded to float32. */
#ifndef SAMEBITS_REDUCE_H
#define SAMEBITS_REDUCE_H

#include "tensor.h"

typedef struct sb_reduce_options {
    size_t size;
    const int *axes; /* NULL for all of them */
    int axis_count;
    bool keepdims;
} sb_reduce_options;

typedef sb_status sb_reducer(sb_context *context, sb_tensor **out, const sb_tensor *x,
                             const sb_reduce_options *options);

/* Integers and bools give int64, which wraps. */
SB_API sb_reducer sb_sum, sb_prod;
/* Always float32. */
SB_API sb_reducer sb_mean;

/* Integers and bools keep their type. The result is NaN if any element is, and -0 is below +0.
 * Ties share the gradient equally. A reduced axis must not be empty. */
SB_API sb_reducer sb_max, sb_min;
/* The int64 position of the first NaN, or else of the first element that equals the extreme. */
SB_API sb_reducer sb_argmax, sb_argmin;

/* These give bool. NaN counts as true. */
SB_API sb_reducer sb_any, sb_all;

/* The sum of squared deviations from the mean, divided by n - correction; and its square root. */
SB_API sb_status sb_var(sb_context *context, sb_tensor **out, const sb_tensor *x, float correction,
                        const sb_reduce_options *options);
SB_API sb_status sb_std(sb_context *context, sb_tensor **out, const sb_tensor *x, float correction,
                        const sb_reduce_options *options);

/* Running sums along one axis: compensated for floats, and in int64 for integers and bools. */
SB_API sb_status sb_cumsum(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis);

/* Running products, in float32 or int64. */
SB_API sb_status sb_cumprod(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis);

/* sum(|x|^ord)^(1 / ord), in float32. An ord of 0 counts the elements that are not zero, and an
 * infinite one gives the greatest or the least magnitude. */
SB_API sb_status sb_vector_norm(sb_context *context, sb_tensor **out, const sb_tensor *x, float ord,
                                const sb_reduce_options *options);

/* What a loss does with its terms. The numbers never change. */
typedef enum sb_reduction {
    SB_REDUCTION_MEAN,
    SB_REDUCTION_SUM,
    SB_REDUCTION_NONE
} sb_reduction;

/* The terms are (x - target)^2, in float32. The shapes must be equal: nothing is broadcast. */
SB_API sb_status sb_mse_loss(sb_context *context, sb_tensor **out, const sb_tensor *x,
                             const sb_tensor *target, sb_reduction reduction);

#endif
