/* The parameters of center.cl. A "set" is one of the runs of elements that are centred. */
#ifndef SBI_GPU_KERNELS_CENTER_PARAMS_H
#define SBI_GPU_KERNELS_CENTER_PARAMS_H

#include "gpu/kernels/layout.h"

#define CENTER_THREADS 256
#define CENTER_CHUNK 1024 /* of the contract's sum; 32 threads take one */
#define CENTER_TEAMS (CENTER_THREADS / 32)
#define CENTER_SPANS 1024 /* at most */

/* The numbers of sb_rl_scaling. */
enum {
    CENTER_SAMPLE_STD,
    CENTER_POPULATION_STD,
    CENTER_UNSCALED,
    CENTER_LEAVE_ONE_OUT
};

/* What is summed: differences from the first value, then from the mean that those give, then
 * squared deviations. The last pass sums nothing, and writes. */
enum {
    CENTER_ESTIMATE,
    CENTER_MEAN,
    CENTER_VARIANCE,
    CENTER_WRITE
};

/* x, the mask and the output are float32 in C order, from these offsets. */
typedef struct center_params {
    int64_t x, mask, out;
    int64_t sets, length;
    int64_t span;   /* the elements that a group packs, whatever their sets */
    int64_t chunks; /* of a set */
    int64_t sums;   /* where the chunks' sums go */
    int32_t first_pass, last_pass;
    int32_t masked, scaling;
    float eps;
    int32_t unused;
} center_params;

#endif
