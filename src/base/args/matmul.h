/* The matmul primitive. */
#ifndef SBI_BASE_ARGS_MATMUL_H
#define SBI_BASE_ARGS_MATMUL_H

#include "base/backend.h"

/* c[..., M, N] = alpha * (a[..., M, K] @ b[..., K, N]) + beta * c, all float32, with the same
 * leading axes; a stride of 0 broadcasts. */
struct sbi_matmul_args {
    sbi_view a, b, c;
    float alpha, beta;
    const sbi_view *bias; /* NULL, or [N] to be added last */
};

#endif
