/* The order of a plan's steps, and how long and where each value lives. */
#ifndef SBI_GRAPH_SCHEDULE_H
#define SBI_GRAPH_SCHEDULE_H

#include "graph/plan.h"

/* Sorts a graph's steps, keeping the order that they have where it will do, or names a cycle. */
sb_status sbi_plan_sort(sbi_plan_graph *graph);

/* Drops the steps and the constants that lead to no output. */
sb_status sbi_plan_prune(sbi_plan *plan);

/* Adds one to a value's entry for each input of a step, and each output of a graph, that it is.
 * A constant that a subgraph reads counts only there. */
void sbi_plan_count_uses(const sbi_plan *plan, const sbi_plan_graph *graph, int *uses);

/* The last stage: finds each step's releases, and moves the constants to the call's device. */
sb_status sbi_plan_finish(sbi_plan *plan, const sbi_call *call);

#endif
