/* cuBLAS with TF32, for sb_matmul_fast alone. Callers hold the GPU's lock and have entered it. */
#ifndef SBI_GPU_DRIVERS_CUBLAS_H
#define SBI_GPU_DRIVERS_CUBLAS_H

#include "gpu/gpu.h"

/* A row-major matrix, or if `turned` the transpose of one. Steps are in elements. */
typedef struct sbi_cublas_matrix {
    float *data;
    bool turned;
    int row_step;
    int64_t batch_step;
} sbi_cublas_matrix;

/* c[m, n] = a[m, k] @ b[k, n], `batches` times. c is not turned. */
typedef struct sbi_cublas_product {
    int batches, m, n, k;
    sbi_cublas_matrix a, b, c;
} sbi_cublas_product;

/* Whether it is a CUDA device with TF32 cores, and cuBLAS loads. */
bool sbi_cublas_is_present(const sbi_gpu *gpu);

sb_status sbi_cublas_multiply(const sbi_gpu *gpu, void *stream, const sbi_cublas_product *product);

#endif
