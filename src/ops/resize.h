/* Resizing by interpolation, along one axis. Several axes are resized in turn, the last first. */
#ifndef SBI_OPS_RESIZE_H
#define SBI_OPS_RESIZE_H

#include "samebits/tensor.h"

/* The first four take the nearest element, and keep its type and bits. The others give float32. */
typedef enum sbi_resize_mode {
    SBI_RESIZE_FLOOR,
    SBI_RESIZE_CEIL,
    SBI_RESIZE_HALF_DOWN,
    SBI_RESIZE_HALF_UP,
    SBI_RESIZE_LINEAR,
    SBI_RESIZE_CUBIC
} sbi_resize_mode;

/* Element i of the result lies at ((i + shift) * numerator) / denominator + offset in x, in
 * float64. So pixel centres are {0.5, from, to, -0.5}, and aligned corners {0, from - 1, to - 1,
 * 0}. A denominator of 0 puts every element at the offset. */
typedef struct sbi_resizing {
    sbi_resize_mode mode;
    int64_t size; /* of the result, along the axis */
    double shift, numerator, denominator, offset;
    double cubic;         /* the cubic filter's slope at 1, usually -0.75 */
    bool antialias;       /* widens the filter by numerator / denominator, if that is above 1 */
    bool exclude_outside; /* taps outside x are dropped, where otherwise they repeat its edge */
} sbi_resizing;

sb_status sbi_resize(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                     const sbi_resizing *how);

#endif
