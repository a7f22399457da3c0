/* The form of batch norm that the list of operations calls, which need not write its inputs. */
#ifndef SBI_OPS_BATCH_NORM_H
#define SBI_OPS_BATCH_NORM_H

#include "samebits/norm.h"

/* sb_batch_norm, with the next running mean and variance put in next[0] and next[1], which are
 * allocated if NULL. `next` itself is NULL if they are not wanted. */
sb_status sbi_batch_norm(sb_context *context, sb_tensor **out, sb_tensor **next, const sb_tensor *x,
                         const sb_tensor *const running[2], const sb_tensor *weight,
                         const sb_tensor *bias, const sb_batch_norm_options *options);

#endif
