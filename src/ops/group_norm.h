/* Group normalisation: a layer norm over each group of channels, then a weight and a bias for each
 * channel. With as many groups as channels, it is instance normalisation. */
#ifndef SBI_OPS_GROUP_NORM_H
#define SBI_OPS_GROUP_NORM_H

#include "samebits/tensor.h"

/* x is (batch, channels, ...). weight and bias are NULL or (channels). */
sb_status sbi_group_norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         const sb_tensor *weight, const sb_tensor *bias, int64_t groups,
                         double eps);

#endif
