/* Reductions for other operators to use. */
#ifndef SBI_GRAPH_OPERATORS_REDUCTIONS_H
#define SBI_GRAPH_OPERATORS_REDUCTIONS_H

#include "graph/operators/work.h"
#include "samebits/reduce.h"

/* Reduces axes `from` to `to` - 1. */
sbi_ref sbi_reduced(sbi_work *w, sb_reducer *reducer, sbi_ref x, int from, int to, bool keepdims);

#endif
