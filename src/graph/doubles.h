/* Finding arithmetic on float64 at load, since no run could do it. */
#ifndef SBI_GRAPH_DOUBLES_H
#define SBI_GRAPH_DOUBLES_H

#include "graph/plan.h"

/* Follows float64 from the inputs, constants and casts, and names the first node that would compute
 * with it. `graph` is the one that the plan was built from. */
sb_status sbi_check_doubles(const sbi_plan *plan, const sbi_onnx_graph *graph);

#endif
