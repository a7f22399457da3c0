/* The parameters of update.cl. A launch takes as many tensors as it has buffers for. */
#ifndef SBI_GPU_KERNELS_UPDATE_PARAMS_H
#define SBI_GPU_KERNELS_UPDATE_PARAMS_H

#include <stdint.h>

#define UPDATE_THREADS 256
#define UPDATE_EACH 4                     /* elements a thread, except in sums */
#define UPDATE_CHUNK 1024                 /* of the contract's sum */
#define UPDATE_RUNS (UPDATE_THREADS / 32) /* the chunks that a group sums at once */

#define STEP_ITEMS 5
#define GRADIENT_ITEMS 19
#define JOIN_ITEMS 120

/* sbi_update_rule, with flags that a kernel's parameters may hold. */
typedef struct step_rule {
    float rate, penalty, decay, keep[2], take[2], unbias, eps;
    int32_t maximize, nesterov, fresh;
} step_rule;

typedef struct step_item {
    int64_t count, moments;
    int64_t offsets[4]; /* of the gradient, the parameter and the moments */
    step_rule rule;
} step_item;

/* In this and the next, item i has the groups from starts[i] on; one that is absent has none. */
typedef struct step_params {
    int64_t is_adam;
    int64_t starts[STEP_ITEMS];
    step_item items[STEP_ITEMS];
} step_params;

typedef struct gradient_params {
    int32_t by_norm;
    float limit;
    int64_t norm_offset;
    int64_t starts[GRADIENT_ITEMS], counts[GRADIENT_ITEMS], offsets[GRADIENT_ITEMS];
    int64_t first_chunks[GRADIENT_ITEMS]; /* where the sums of its chunks go */
} gradient_params;

/* Group i sums values bounds[i] to bounds[i + 1] - 1, into position first + i. */
typedef struct join_params {
    int64_t first, takes_root;
    int64_t bounds[JOIN_ITEMS + 1];
} join_params;

#endif
