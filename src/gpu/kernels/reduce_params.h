/* The parameters of reduce.cl. */
#ifndef SBI_GPU_KERNELS_REDUCE_PARAMS_H
#define SBI_GPU_KERNELS_REDUCE_PARAMS_H

#include "gpu/kernels/rows_params.h"

enum {
    REDUCE_X,
    REDUCE_CENTER,
    REDUCE_OUT,
    REDUCE_VIEWS
};

/* One level. Unless it is the last, it leaves a result for each unit. */
typedef struct reduce_params {
    gpu_rows rows;
    gpu_walk views[REDUCE_VIEWS];
    int32_t direction; /* 1 for the greatest, -1 for the least, and 0 for the sum */
    int32_t is_first, is_last;
    int32_t wants_place;
    int32_t dtype; /* of the first level's terms */
    int32_t divides, takes_root;
    float divisor;
} reduce_params;

#endif
