/* sb_matmul_fast on the stand-in for CUDA, which runs none of our kernels: only what goes to cuBLAS
 * can be right. Prints the outcome of each product. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "gpu/devices.h"
#include "samebits/matmul.h"
#include "tensor/context.h"

enum {
    COUNT = 400
};

typedef struct layout {
    int ndim;
    int64_t shape[3], strides[3], offset;
} layout;

static const layout pairs[][2] = {
    {{2, {3, 5}, {5, 1}}, {2, {5, 4}, {4, 1}, 20}},
    {{2, {3, 5}, {1, 7}, 3}, {2, {5, 4}, {9, 1}}},
    {{2, {3, 5}, {6, 1}}, {2, {5, 4}, {1, 5}, 1}},
    {{3, {2, 3, 5}, {40, 1, 3}}, {3, {2, 5, 4}, {21, 1, 5}}},
    {{3, {2, 3, 5}, {15, 5, 1}}, {2, {5, 4}, {4, 1}}},
    {{1, {5}, {3}}, {2, {5, 4}, {4, 1}}},
    {{2, {3, 5}, {5, 1}}, {1, {5}, {2}}},
    {{2, {3, 1}, {1, 1}}, {2, {1, 4}, {4, 1}}},
};

typedef sb_status product(sb_context *, sb_tensor **, const sb_tensor *, const sb_tensor *);

/* The elements are small integers, so any order of summing is exact. */
static sb_status compute(sb_context *context, product *multiply, const layout pair[2],
                         float result[COUNT]) {
    float data[COUNT];
    for (int i = 0; i < COUNT; i++) {
        data[i] = (float)(i * i % 23 - 11);
    }
    sb_tensor *base = NULL, *factors[2] = {NULL}, *out = NULL;
    assert(sb_tensor_create(context, &base, SB_FLOAT32, 1, (int64_t[]){COUNT}, data) == SB_OK);
    for (int i = 0; i < 2; i++) {
        assert(sb_tensor_view(&factors[i], base, pair[i].ndim, pair[i].shape, pair[i].strides,
                              pair[i].offset) == SB_OK);
    }
    const sb_status status = multiply(context, &out, factors[0], factors[1]);
    if (status == SB_OK) {
        assert(sb_tensor_read(context, out, result, (size_t)sb_tensor_count(out) * 4) == SB_OK);
    }
    sb_tensor_release(base);
    sb_tensor_release(factors[0]);
    sb_tensor_release(factors[1]);
    sb_tensor_release(out);
    return status;
}

int main(void) {
    sbi_gpu *gpu;
    sb_context *context;
    assert(sbi_gpu_find("cuda:1", &gpu) == SB_OK && sbi_gpu_open(gpu) == SB_OK);
    assert(sbi_context_for(&context, &gpu->device) == SB_OK);
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        float plain[COUNT] = {0}, on_cpu[COUNT] = {0}, on_gpu[COUNT] = {0};
        assert(compute(NULL, sb_matmul, pairs[i], plain) == SB_OK);
        assert(compute(NULL, sb_matmul_fast, pairs[i], on_cpu) == SB_OK);
        const sb_status status = compute(context, sb_matmul_fast, pairs[i], on_gpu);
        bool same = true;
        for (int j = 0; j < COUNT; j++) {
            same &= on_cpu[j] == plain[j] && on_gpu[j] == plain[j];
        }
        printf("product %s\n", status != SB_OK ? sb_last_error() : same ? "right" : "wrong");
    }
    return 0;
}
