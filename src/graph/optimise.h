/* Making a plan faster, without changing a bit of any result. */
#ifndef SBI_GRAPH_OPTIMISE_H
#define SBI_GRAPH_OPTIMISE_H

#include "graph/plan.h"

/* Turns each Constant node that holds a tensor into a constant, so that the model's own references
 * to its weights can go. */
void sbi_plan_lift_constants(sbi_plan *plan, sbi_plan_graph *graph);

/* Runs the steps whose inputs are all constant, and merges those that repeat another. */
sb_status sbi_plan_fold(sbi_plan *plan, const sbi_call *call);

/* Joins steps into fusions, and packs their weights for the call's device. */
sb_status sbi_plan_fuse(sbi_plan *plan, const sbi_call *call);

#endif
