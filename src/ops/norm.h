/* What the norms share. */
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

#endif
