/* What the norms share, and the form of batch norm that the list of operations calls. */
#ifndef SBI_OPS_NORM_H
#define SBI_OPS_NORM_H

#include "base/args/norm.h"
#include "ops/grouping.h"
#include "samebits/norm.h"

typedef struct sbi_norm_call {
    const char *name;
    const sb_tensor *x, *weight, *bias;
    sbi_grouping grouping;
} sbi_norm_call;

/* Records and runs a norm whose shapes have been checked. `args` has its kind, its scalars and any
 * running statistics. */
sb_status sbi_frame_norm(sbi_frame *frame, sb_tensor **out, const sbi_norm_call *c,
                         sbi_norm_args *args);

/* sb_batch_norm, with the next running mean and variance put in next[0] and next[1], which are
 * allocated if NULL. `next` itself is NULL if they are not wanted. */
sb_status sbi_batch_norm(sb_context *context, sb_tensor **out, sb_tensor **next, const sb_tensor *x,
                         const sb_tensor *const running[2], const sb_tensor *weight,
                         const sb_tensor *bias, const sb_batch_norm_options *options);

#endif
