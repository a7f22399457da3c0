/* ONNX's log-softmax, which its loss uses too. */
#ifndef SBI_GRAPH_OPERATORS_SOFTMAX_H
#define SBI_GRAPH_OPERATORS_SOFTMAX_H

#include "graph/operators/work.h"

sbi_ref sbi_log_probabilities(sbi_work *w, sbi_ref x, int axis);

#endif
