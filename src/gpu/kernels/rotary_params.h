/* The parameters of rotary.cl. */
#ifndef SBI_GPU_KERNELS_ROTARY_PARAMS_H
#define SBI_GPU_KERNELS_ROTARY_PARAMS_H

#include "gpu/kernels/layout.h"

#define ROTARY_THREADS 256
#define ROTARY_EACH 8 /* the repeats that share a thread's sine and cosine */

/* `rows` leaves out the last axis, and one of `repeats` along which the position is the same. */
typedef struct rotary_params {
    gpu_shape rows;
    gpu_strides out, x, positions;
    int64_t repeats, out_repeat, x_repeat, out_column, x_column;
    int64_t dim, pairs, offset, frequency_offset, frequency_step;
    float base, sign;
    int32_t has_positions, has_frequencies;
    int64_t interleaved;
} rotary_params;

#endif
