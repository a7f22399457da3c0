/* NumPy's shape rules for a product. */
#ifndef ORACLE_MATMUL_H
#define ORACLE_MATMUL_H

#include "oracle.h"

typedef struct oracle_product {
    int64_t m, k, n;
    int ndim, batch_axes;
    int64_t shape[SB_MAX_DIMS]; /* the result's */
} oracle_product;

oracle_product oracle_product_of(const sb_tensor *a, const sb_tensor *b);

/* Which of the operand's matrices belongs to matrix `index` of the result. */
int64_t oracle_matrix_of(const sb_tensor *operand, const oracle_product *p, int64_t index);

#endif
