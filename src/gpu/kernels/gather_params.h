/* The parameters of gather.cl. */
#ifndef SBI_GPU_KERNELS_GATHER_PARAMS_H
#define SBI_GPU_KERNELS_GATHER_PARAMS_H

#include "gpu/kernels/layout.h"

#define GATHER_THREADS 256
#define GATHER_EACH 4 /* elements a thread, in checking and picking */

/* Positions `first` to `first + count - 1` are checked. `wrap` is added to a negative index. */
typedef struct gather_check_params {
    int64_t first, count, limit, wrap, copy_offset;
    gpu_shape shape;
    gpu_strides index;
} gather_check_params;

enum {
    GATHER_PICKED,
    GATHER_INDEX,
    GATHER_TABLE,
    GATHER_VIEWS
};

/* In adding, the shape lacks the axis, which has `n` positions. Each of its own is a line. */
typedef struct gather_params {
    int64_t table_step, n, picked_step, index_step, how;
    gpu_shape shape;
    gpu_strides views[GATHER_VIEWS];
} gather_params;

#endif
