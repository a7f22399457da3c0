/* How the threads of rows.h are seated on rows of terms. */
#ifndef SBI_GPU_KERNELS_ROWS_PARAMS_H
#define SBI_GPU_KERNELS_ROWS_PARAMS_H

#include "gpu/kernels/layout.h"

#define ROWS_THREADS 256
#define ROWS_LANES 32   /* the contract's */
#define ROWS_CHUNK 1024 /* the contract's */
#define ROWS_PARTS 8    /* the most chunks of a row that one group holds */

/* A kernel passes over its rows up to three times for at most two sums each, and then once more. */
#define PASS_SUMS 2
#define LAST_PASS 3
#define EVERY_PASS (-1)

/* A unit is one chunk of one row, and has a thread for each lane that its terms reach. */
typedef struct gpu_rows {
    gpu_shape kept; /* a position for each row */
    int64_t n, run; /* a row has n terms, in evenly spaced runs of `run` */
    int64_t chunks; /* units a row; the last may be empty */
    int32_t lane_bits;
    int32_t down;            /* neighbouring threads take neighbouring rows, not terms */
    int32_t parts;           /* units whose results a group joins: `chunks`, or 1 if it cannot */
    int32_t pass;            /* what this launch does */
    int32_t sums[LAST_PASS]; /* how many each pass forms; with none it is skipped */
    int32_t first_is_maximum;
} gpu_rows;

/* Term i of a row lies i * step + i / run * jump from its start. */
typedef struct gpu_walk {
    gpu_strides kept;
    int64_t step, jump;
} gpu_walk;

#endif
