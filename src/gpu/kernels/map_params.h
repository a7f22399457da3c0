/* The parameters of map.cl and copy.cl. */
#ifndef SBI_GPU_KERNELS_MAP_PARAMS_H
#define SBI_GPU_KERNELS_MAP_PARAMS_H

#include "gpu/kernels/layout.h"

#define MAP_THREADS 256
#define MAP_EACH 4 /* elements a thread */

/* views[0] is the output's. */
typedef struct map_params {
    int32_t op, inputs;
    gpu_shape shape;
    gpu_strides views[5];
} map_params;

/* Positions `first` to `first + count - 1` are copied. */
typedef struct copy_params {
    int64_t first, count;
    gpu_shape shape;
    gpu_strides to, from;
} copy_params;

/* For copy_turned, the shape's last two axes are cut into squares of this side. */
#define TURN_SIDE 32

/* Bytes `offset` to `offset + count - 1` take those of `words`, over and over. */
#define STORE_BYTES 256
typedef struct store_params {
    int64_t offset, count;
    uint32_t words[STORE_BYTES / 4];
} store_params;

#endif
