/* The cumsum primitive's running products. A thread takes a sequence. */
#include "gpu/kernels/cumsum_params.h"
#include "gpu/kernels/elements.h"

KERNEL(cumprod, CUMSUM_THREADS, cumsum_params, GLOBAL void *out, GLOBAL const void *x) {
    const int64_t sequence = GROUP * CUMSUM_THREADS + THREAD;
    if (sequence >= p.shape.count) {
        return;
    }
    const int64_t from = locate(&p.shape, &p.x, sequence), to = locate(&p.shape, &p.out, sequence);
    float real = 1;
    uint64_t whole = 1;
#pragma unroll 1
    for (int64_t j = 0; j < p.n; j++) {
        if (p.out.dtype == FLOAT32) {
            real = vf_canonical(real * ((GLOBAL const float *)x)[from + j * p.x_step]);
            ((GLOBAL float *)out)[to + j * p.out_step] = real;
        } else {
            whole *= ((GLOBAL const uint64_t *)x)[from + j * p.x_step];
            ((GLOBAL uint64_t *)out)[to + j * p.out_step] = whole;
        }
    }
}
