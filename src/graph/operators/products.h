/* Matrix products of any type. */
#ifndef SBI_GRAPH_OPERATORS_PRODUCTS_H
#define SBI_GRAPH_OPERATORS_PRODUCTS_H

#include "graph/operators/work.h"

/* sb_matmul for floats, and exact for integers. */
sbi_ref sbi_product(sbi_work *w, sbi_ref a, sbi_ref b);

#endif
