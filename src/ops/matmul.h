/* The parts of matmul that other files of the library use. */
#ifndef SBI_OPS_MATMUL_H
#define SBI_OPS_MATMUL_H

#include "ops/frame.h"
#include "samebits/matmul.h"

/* The shape of a @ b, or why there is none. */
sb_status sbi_matmul_shape(const sbi_view *a, const sbi_view *b, int *ndim, int64_t *shape);

/* Declares the inputs and the output, and computes a @ b, plus one `bias` a column if given. */
sb_status sbi_frame_product(sbi_frame *frame, sb_tensor **out, const sb_tensor *a,
                            const sb_tensor *b, const sb_tensor *bias);

/* The same without a bias, by the back end's fast_matmul. */
sb_status sbi_frame_fast_product(sbi_frame *frame, sb_tensor **out, const sb_tensor *a,
                                 const sb_tensor *b);

/* out = alpha * (a @ b) + beta * c. c is NULL, with beta = 0, or has the result's shape; it may be
 * *out itself. */
sb_status sbi_gemm(sb_context *context, sb_tensor **out, const sb_tensor *a, const sb_tensor *b,
                   const sb_tensor *c, float alpha, float beta);

#endif
