/* Convolution of any type. */
#ifndef SBI_GRAPH_OPERATORS_CONV_H
#define SBI_GRAPH_OPERATORS_CONV_H

#include "graph/operators/windows.h"

/* By the node's attributes. It is exact for integers. `bias` may be NULL. */
sbi_ref sbi_convolved(sbi_work *w, sbi_ref x, sbi_ref weight, sbi_ref bias);

#endif
