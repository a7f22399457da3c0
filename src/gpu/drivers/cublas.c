#include "gpu/drivers/cublas.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/library.h"
#include "gpu/drivers/twins.h"

enum {
    SBI_CUBLAS_CONSTANTS(SBI_API_CONSTANT) FIRST_WITH_TF32 = 80
};

typedef struct cublas_api {
    SBI_CUBLAS_API(SBI_API_FIELD)
} cublas_api;

/* One for each device, under its lock. */
static struct {
    bool asked, present;
    cublas_api api;
    void *handle;
} libraries[SBI_TWIN_DEVICES];

static bool load(const sbi_twin_device *device, cublas_api *out) {
    static const char *const files[] = {"libcublas.so.13", "libcublas.so.12", NULL};
    cublas_api api;
    const sbi_symbol symbols[] = {SBI_CUBLAS_API(SBI_API_SYMBOL){NULL, NULL}};
    if (sbi_library_open(device->twins->version_number >= 13000 ? files : files + 1, symbols) !=
        SB_OK) {
        return false;
    }
    *out = api;
    return true;
}

bool sbi_cublas_is_present(const sbi_gpu *gpu) {
    if (gpu->driver != &sbi_cuda_driver ||
        strtol(gpu->facts.architecture + strlen("sm_"), NULL, 10) < FIRST_WITH_TF32) {
        return false;
    }
    if (!libraries[gpu->index].asked) {
        libraries[gpu->index].asked = true;
        libraries[gpu->index].present = load(gpu->handle, &libraries[gpu->index].api);
    }
    return libraries[gpu->index].present;
}

static sb_status check(const char *call, int error) {
    if (error == CUBLAS_STATUS_ALLOC_FAILED) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of device memory: %s gave error %d", call, error);
    }
    return error == 0 ? SB_OK : SBI_FAIL(SB_ERROR_DEVICE, "%s gave error %d", call, error);
}

#define CALL(name, ...) check(#name, libraries[gpu->index].api.name(__VA_ARGS__))

static int operation(const sbi_cublas_matrix *matrix) {
    return matrix->turned ? CUBLAS_OP_T : CUBLAS_OP_N;
}

/* cuBLAS is column-major, so it is asked for the transpose: b' @ a'. */
sb_status sbi_cublas_multiply(const sbi_gpu *gpu, void *stream, const sbi_cublas_product *product) {
    void *handle = libraries[gpu->index].handle;
    if (!handle) {
        SBI_TRY(CALL(cublasCreate_v2, &handle));
        libraries[gpu->index].handle = handle;
    }
    SBI_TRY(CALL(cublasSetMathMode, handle, CUBLAS_TF32_TENSOR_OP_MATH));
    SBI_TRY(CALL(cublasSetStream_v2, handle, stream));
    const sbi_cublas_matrix *a = &product->a, *b = &product->b, *c = &product->c;
    const float one = 1, zero = 0;
    return CALL(cublasSgemmStridedBatched, handle, operation(b), operation(a), product->n,
                product->m, product->k, &one, b->data, b->row_step, b->batch_step, a->data,
                a->row_step, a->batch_step, &zero, c->data, c->row_step, c->batch_step,
                product->batches);
}
