/* The parameters of fixed.cl. */
#ifndef SBI_GPU_KERNELS_FIXED_PARAMS_H
#define SBI_GPU_KERNELS_FIXED_PARAMS_H

#include "gpu/kernels/layout.h"

/* Threads form a square. Each has one output in fixed_check, and a square of them in fixed_product.
 */
#define FIXED_SIDE 16
#define FIXED_THREADS 256
#define FIXED_EACH 4

/* A pass over elements, by `threads` threads in all. Encoding multiplies by 2^shift. */
typedef struct fixed_pass {
    int64_t threads, shift;
    gpu_shape shape;
    gpu_strides to, from;
} fixed_pass;

/* a[m, k] and b[k, n] are encoded, and in C order. */
typedef struct fixed_params {
    int64_t m, k, n;
    int64_t offset, row_step, column_step; /* c's */
    int64_t lowest;                        /* results are raised to this */
    int32_t wrap;
    int32_t narrow; /* every element fits int32 */
} fixed_params;

#endif
