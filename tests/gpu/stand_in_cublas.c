/* cuBLAS's column-major product, in plain float32. */
#include "stand_in.h"

struct cublasContext {
    int device;
    cublasMath_t mode;
    stream queue;
};

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    static struct cublasContext handles[2];
    BEGIN()
    *handle = &handles[stand_in_device()];
    (*handle)->device = stand_in_device();
    return 0;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    BEGIN()
    handle->mode = mode;
    return 0;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, stream queue) {
    BEGIN()
    handle->queue = queue;
    return 0;
}

static float *element(const float *matrix, cublasOperation_t operation, int step, int i, int j) {
    const float *at = operation == CUBLAS_OP_N ? matrix + i + j * step : matrix + j + i * step;
    return stand_in_memory((uintptr_t)at, sizeof *at);
}

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t op_a,
                                         cublasOperation_t op_b, int m, int n, int k,
                                         const float *alpha, const float *a, int lda,
                                         long long step_a, const float *b, int ldb,
                                         long long step_b, const float *beta, float *c, int ldc,
                                         long long step_c, int batches) {
    BEGIN()
    stand_in_queue_work(handle->queue);
    assert(handle->device == stand_in_device() && handle->mode == CUBLAS_TF32_TENSOR_OP_MATH);
    assert(lda >= (op_a == CUBLAS_OP_N ? m : k) && ldb >= (op_b == CUBLAS_OP_N ? k : n));
    assert(ldc >= m && *alpha == 1 && *beta == 0);
    for (int batch = 0; batch < batches; batch++, a += step_a, b += step_b, c += step_c) {
        for (int at = 0; at < m * n; at++) {
            float sum = 0;
            for (int l = 0; l < k; l++) {
                sum += *element(a, op_a, lda, at % m, l) * *element(b, op_b, ldb, l, at / m);
            }
            *element(c, CUBLAS_OP_N, ldc, at % m, at / m) = sum;
        }
    }
    return 0;
}
