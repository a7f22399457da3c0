/* The parameters of cumsum.cl. */
#ifndef SBI_GPU_KERNELS_CUMSUM_PARAMS_H
#define SBI_GPU_KERNELS_CUMSUM_PARAMS_H

#include "gpu/kernels/layout.h"

#define CUMSUM_THREADS 256
#define CUMSUM_THREAD_BITS 8
#define CUMSUM_TILE_BITS 11

/* The shape's positions are sequences of n. A group takes 2^sequence_bits of them, a tile at a
 * time. Neighbouring threads load neighbouring sequences if `across`, and else neighbouring steps.
 */
typedef struct cumsum_params {
    int64_t n, x_step, out_step;
    int32_t sequence_bits, across;
    gpu_shape shape;
    gpu_strides x, out;
} cumsum_params;

#endif
