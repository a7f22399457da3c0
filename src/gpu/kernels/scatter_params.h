/* The parameters of scatter.cl. */
#ifndef SBI_GPU_KERNELS_SCATTER_PARAMS_H
#define SBI_GPU_KERNELS_SCATTER_PARAMS_H

#include <stdint.h>

#define SCATTER_THREADS 256
#define SCATTER_LANES 32   /* of the contract's sum */
#define SCATTER_CHUNK 1024 /* likewise */
#define SCATTER_ABSENT (-1)

/* The numbers of sbi_scatter_op. */
enum {
    SCATTER_SUM,
    SCATTER_MEAN,
    SCATTER_MAX,
    SCATTER_MIN,
    SCATTER_COUNT,
    SCATTER_SHARE,
    SCATTER_X_GRADIENT
};

/* `out` has `rows`. An edge's own end is the one in them, and `other` is the opposite end. */
typedef struct scatter_params {
    int64_t edges, rows, width, heads, features;
    int64_t blocks; /* of columns: across a row, or for the weights' gradient across a head */
    int64_t own, other, weights, x, result, grad, out; /* offsets, or SCATTER_ABSENT */
    int32_t op, column_bits; /* a block of a row has 2^column_bits columns */
} scatter_params;

#endif
