/* float32 matrix products, in the order that docs/numerics.md fixes. */
#ifndef SAMEBITS_MATMUL_H
#define SAMEBITS_MATMUL_H

#include "tensor.h"

/* a @ b by NumPy's rules: 1-D operands, batches and broadcasting. Inputs of other types are
 * rounded to float32 first. */
SB_API sb_status sb_matmul(sb_context *context, sb_tensor **out, const sb_tensor *a,
                           const sb_tensor *b);

/* The one call that is NOT reproducible. On a CUDA device with TF32 tensor cores, if cuBLAS is
 * installed, it is cuBLAS's product, which keeps 11 bits of each input and whose result may change
 * with the GPU or the release. It is sb_matmul elsewhere, for strides that cuBLAS can't take, and
 * where gradients are being recorded. */
SB_API sb_status sb_matmul_fast(sb_context *context, sb_tensor **out, const sb_tensor *a,
                                const sb_tensor *b);

/* x @ weight.T + bias, for x of (..., in), weight of (out, in) and bias of (out,) or NULL. */
SB_API sb_status sb_linear(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *weight, const sb_tensor *bias);

/* A right-hand matrix copied once into the layout that the kernels read fastest. It belongs to
 * the device and instruction set that packed it, and threads may share it. */
typedef struct sb_packed sb_packed;

/* Packs b, which is [K, N]. For weights stored as [N, K], pass a transposed view. float16 and
 * bfloat16 stay 16-bit. While gradients are on, b must require none. */
SB_API sb_status sb_pack(sb_context *context, sb_packed **out, const sb_tensor *b);
/* NULL is ignored. */
SB_API void sb_packed_destroy(sb_packed *packed);
/* The bits of sb_matmul on the matrix that was packed. It records no gradients. */
SB_API sb_status sb_matmul_packed(sb_context *context, sb_tensor **out, const sb_tensor *a,
                                  const sb_packed *b);

/* CBLAS's numbers, so its own constants can be passed too. */
enum {
    SB_ROW_MAJOR = 101,
    SB_COL_MAJOR = 102,
    SB_NO_TRANS = 111,
    SB_TRANS = 112,
    SB_CONJ_TRANS = 113
};

/* cblas_sgemm on the default context: c = alpha * (a @ b) + beta * c, each step rounded.
 * With beta = 0, c is not read. Unlike in BLAS, a and b are read even with alpha = 0. */
SB_API sb_status sb_sgemm(int layout, int trans_a, int trans_b, int m, int n, int k, float alpha,
                          const float *a, int lda, const float *b, int ldb, float beta, float *c,
                          int ldc);

#endif
