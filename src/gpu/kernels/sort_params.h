/* The parameters of sort.cl. */
#ifndef SBI_GPU_KERNELS_SORT_PARAMS_H
#define SBI_GPU_KERNELS_SORT_PARAMS_H

#include "gpu/kernels/layout.h"

#define SORT_THREADS 256
#define SORT_EACH 8 /* items a thread */
#define SORT_TILE (SORT_THREADS * SORT_EACH)

enum {
    SORT_ELEMENTS,
    SORT_HIGH_HALVES,
    SORT_ITEMS
};

/* Each row of n is cut into `runs`, which are padded to `span`, a power of two, and sorted. The
 * result is [rows, runs, kept]. The bits of `flip` are inverted in each key. */
typedef struct sort_tiles_params {
    int64_t rows, n, runs, kept, offset;
    int32_t span, dtype, source;
    uint32_t flip;
} sort_tiles_params;

/* From [rows, runs, size] to [rows, pairs, kept], with `tiles` groups for a pair. */
typedef struct sort_merge_params {
    int64_t runs, size, pairs, kept, tiles;
} sort_merge_params;

/* The shape is that of the indices and the values. x's is the same, with a step of 0 along the
 * rows. */
typedef struct sort_move_params {
    int64_t n, k, x_step;
    int32_t has_values, has_halves;
    gpu_shape shape;
    gpu_strides indices, values, x;
} sort_move_params;

#endif
