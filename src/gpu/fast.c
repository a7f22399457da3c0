/* sb_matmul_fast's product, which is cuBLAS's if that is there and takes the strides. */
#include <limits.h>

#include "base/args/matmul.h"
#include "gpu/drivers/cublas.h"
#include "gpu/primitives.h"

/* False unless one axis is dense and the other steps over it. */
static bool describe_matrix(sbi_cublas_matrix *out, const sbi_view *view, int64_t batch_step) {
    const int64_t *sizes = view->shape + view->ndim - 2, *steps = view->strides + view->ndim - 2;
    const int dense = steps[1] == 1 || sizes[1] == 1 ? 1 : 0;
    const int64_t row_step = sizes[!dense] == 1 ? sizes[dense] : steps[!dense];
    if ((steps[dense] != 1 && sizes[dense] != 1) || sizes[dense] == 0 || sizes[!dense] == 0 ||
        sizes[!dense] > INT_MAX || row_step < sizes[dense] || row_step > INT_MAX ||
        batch_step < 0) {
        return false;
    }
    float *start = ((const sbi_buffer *)view->memory)->memory;
    *out = (sbi_cublas_matrix){start + view->offset, dense == 0, (int)row_step, batch_step};
    return true;
}

static bool describe(sbi_cublas_product *out, const sbi_matmul_args *args) {
    const int axes = args->c.ndim - 2;
    gpu_shape batch;
    gpu_strides strides[3];
    sbi_gpu_layout(&batch, strides, (const sbi_view *const[]){&args->a, &args->b, &args->c}, 3, 0,
                   axes);
    *out = (sbi_cublas_product){(int)batch.count, (int)args->c.shape[axes],
                                (int)args->c.shape[axes + 1], (int)args->b.shape[axes]};
    return batch.ndim == 1 && batch.count <= INT_MAX &&
           describe_matrix(&out->a, &args->a, strides[0].steps[0]) &&
           describe_matrix(&out->b, &args->b, strides[1].steps[0]) &&
           describe_matrix(&out->c, &args->c, strides[2].steps[0]) && !out->c.turned;
}

sb_status sbi_gpu_fast_matmul(sbi_job *job, const sbi_matmul_args *args) {
    sbi_cublas_product product;
    return sbi_cublas_is_present(job->gpu) && describe(&product, args)
               ? sbi_cublas_multiply(job->gpu, job->exec->stream, &product)
               : sbi_gpu_matmul(job, args);
}
