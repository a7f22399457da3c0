/* The parameters of matmul.cl. */
#ifndef SBI_GPU_KERNELS_MATMUL_PARAMS_H
#define SBI_GPU_KERNELS_MATMUL_PARAMS_H

#include "gpu/kernels/layout.h"

#define MATMUL_THREADS 256
#define MATMUL_BLOCK 256 /* SBI_DOT_BLOCK */

/* The tile of matmul_rows, which has a thread for each output. */
#define THIN_ROWS 8
#define THIN_COLUMNS 32
#define THIN_DEPTH 128

#define MATMUL_FLOAT16 1
#define MATMUL_BFLOAT16 2

/* A factor as lines of k elements: the rows of a, or the columns of b. It is read in runs of four.
 */
typedef struct matmul_factor {
    gpu_strides batch;
    int64_t lines, line_step, k_step;
    int32_t along_k; /* the runs lie along k, and not across lines */
    int32_t quads;   /* each run is a quad, if the matrix starts at one */
} matmul_factor;

/* It gets alpha * total + beta * c + bias. */
typedef struct matmul_result {
    gpu_strides batch;
    int64_t row_step, column_step;
    int64_t bias_offset, bias_row_step, bias_column_step;
    float alpha, beta;
    int64_t has_bias;
} matmul_result;

/* k is cut into parts of `span`, whose results are `part_step` apart. A group takes one part of one
 * of a matrix's `down` by `across` tiles. matmul_totals adds up `parts` results that are in C
 * order. */
typedef struct matmul_params {
    gpu_shape batch;
    matmul_factor a, b;
    matmul_result c;
    int64_t k, span, parts, part_step;
    int64_t down, across;
    int64_t narrow; /* for matmul_rows: 0, or the type of a 16-bit b whose rows are whole runs */
} matmul_params;

#endif
