/* The parameters of draw.cl. */
#ifndef SBI_GPU_KERNELS_DRAW_PARAMS_H
#define SBI_GPU_KERNELS_DRAW_PARAMS_H

#include "gpu/kernels/layout.h"

#define DRAW_THREADS 256

/* The numbers of sbi_draw_kind. */
enum {
    DRAW_UNIFORM,
    DRAW_NORMAL,
    DRAW_DROPOUT,
    DRAW_GUMBEL
};

typedef struct draw_params {
    uint64_t seed, stream, low, span;
    int64_t kind;
    float a, b; /* for dropout, p and 1 / (1 - p) */
    gpu_shape shape;
    gpu_strides out, x;
} draw_params;

#endif
