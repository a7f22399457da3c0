/* From a model's graphs to a plan: every name becomes a number. */
#ifndef SBI_GRAPH_BUILD_H
#define SBI_GRAPH_BUILD_H

#include "graph/plan.h"

/* Checks the nodes and resolves their names. The plan refers to the model's nodes, and has its own
 * references to the initializers. */
sb_status sbi_plan_build(sbi_plan *plan, const sbi_onnx_model *model);

#endif
