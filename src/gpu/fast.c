/* sb_matmul_fast: sb_matmul's checks and shapes, with cuBLAS in place of the back end's product. */
#include <limits.h>

#include "gpu/drivers/cublas.h"
#include "gpu/primitives.h"
#include "ops/matmul.h"
#include "samebits/autograd.h"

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

static sb_status multiply(const sbi_exec *exec, const sbi_matmul_args *args) {
    sbi_job job;
    SBI_TRY(sbi_job_begin(&job, exec));
    sbi_cublas_product product;
    if (sbi_cublas_is_present(job.gpu) && describe(&product, args)) {
        return sbi_job_end(&job, sbi_cublas_multiply(job.gpu, exec->stream, &product));
    }
    return sbi_job_end(&job, sbi_gpu_matmul(&job, args));
}

sb_status sb_matmul_fast(sb_context *context, sb_tensor **out, const sb_tensor *a,
                         const sb_tensor *b) {
    SBI_REQUIRE(a);
    SBI_REQUIRE(b);
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    const bool records = (sb_tensor_requires_grad(a) || sb_tensor_requires_grad(b)) &&
                         sbi_tape_is_recording(&frame.call);
    if (records || frame.call.backend != &sbi_gpu_backend) {
        SBI_TRY(sbi_frame_end(&frame, SB_OK));
        return sb_matmul(context, out, a, b);
    }
    sbi_backend backend = sbi_gpu_backend;
    backend.matmul = multiply;
    frame.call.backend = &backend;
    return sbi_frame_end(&frame, sbi_frame_product(&frame, out, a, b, NULL));
}
