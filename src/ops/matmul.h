/* The parts of matmul that other files of the library use. */
#ifndef SBI_OPS_MATMUL_H
#define SBI_OPS_MATMUL_H

#include "samebits/matmul.h"

/* out = alpha * (a @ b) + beta * c. c is NULL, with beta = 0, or has the result's shape; it may be
 * *out itself. */
sb_status sbi_gemm(sb_context *context, sb_tensor **out, const sb_tensor *a, const sb_tensor *b,
                   const sb_tensor *c, float alpha, float beta);

#endif
