/* What the reductions share: their axes, and the way to the primitive and back. */
#ifndef SBI_OPS_REDUCE_PLAN_H
#define SBI_OPS_REDUCE_PLAN_H

#include "base/args/reduce.h"
#include "ops/frame.h"
#include "ops/rule.h"
#include "samebits/reduce.h"

typedef struct sbi_reduce_plan {
    bool reduced[SB_MAX_DIMS], keepdims;
    int64_t n; /* the terms of each result */
    int ndim;  /* of the result */
    int64_t shape[SB_MAX_DIMS];
} sbi_reduce_plan;

/* Checks the options. `op` starts a message. */
sb_status sbi_reduce_plan_for(sbi_reduce_plan *plan, const char *op, const sbi_view *x,
                              const sb_reduce_options *options);

/* A view in the result's shape, repeated along the reduced axes to the input's. */
sbi_view sbi_reduce_spread(const sbi_reduce_plan *plan, const sbi_view *result, int ndim,
                           const int64_t *shape);

/* The same for a tensor, in a rule whose state starts with a plan. It has the form that SBI_LET
 * takes. */
sb_status sbi_reduce_spread_back(sb_context *context, sb_tensor **out, const sbi_backward *step,
                                 const sb_tensor *result);

/* Runs the primitive on views in the input's and the result's shapes, which it rearranges. */
sb_status sbi_reduce_run(const sbi_frame *frame, const sbi_reduce_plan *plan,
                         sbi_reduce_args *args);

#endif
