/* The parameters of norm.cl. */
#ifndef SBI_GPU_KERNELS_NORM_PARAMS_H
#define SBI_GPU_KERNELS_NORM_PARAMS_H

#include "gpu/kernels/rows_params.h"

enum {
    NORM_GRAD,
    NORM_X,
    NORM_OUT,
    NORM_VIEWS
};

typedef struct norm_params {
    gpu_rows rows;
    gpu_walk views[NORM_VIEWS];
    /* The offsets of the contiguous views. */
    int64_t weight, bias, statistics, running_mean, running_var, updated, weight_grad, bias_grad;
    int32_t channels; /* it is batch norm, whose weight and bias go by row, not by term */
    int32_t centered, fixed, unused;
    float n, n_less_one, eps, momentum;
} norm_params;

#endif
