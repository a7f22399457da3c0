/* Every operator, family by family. */
#ifndef SBI_GRAPH_OPERATORS_TABLE_H
#define SBI_GRAPH_OPERATORS_TABLE_H

#include "graph/operator.h"

/* Every entry; NULL past the last. */
const sbi_operator *sbi_operator_at(size_t index);

/* NULL if none serves that opset. */
const sbi_operator *sbi_operator_find(const char *domain, const char *name, int64_t opset);

#endif
