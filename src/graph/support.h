/* Whether a model's nodes can be run. */
#ifndef SBI_GRAPH_SUPPORT_H
#define SBI_GRAPH_SUPPORT_H

#include "graph/operator.h"

/* A later opset might change what an operator means. */
#define SBI_NEWEST_OPSET 29

/* Fails with every operator that is lacking, and with the reader's refusal. */
sb_status sbi_check_support(const sbi_onnx_model *model);

/* The numbers of inputs and outputs, the attributes, and the operator's own checks. */
sb_status sbi_check_node(const sbi_operator *op, const sbi_onnx_node *node);

#endif
