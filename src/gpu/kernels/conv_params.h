/* The parameters of conv.cl. Every pass of a convolution is, for each unit (a group of channels),
 *
 *   out[row, column] = dot over k of image[row, k] and factor[k, column]
 *
 * where the image is +0 outside its height and width, and the rows and k each count through three
 * axes in C order. */
#ifndef SBI_GPU_KERNELS_CONV_PARAMS_H
#define SBI_GPU_KERNELS_CONV_PARAMS_H

#include <stdint.h>

#define CONV_THREADS 256
#define CONV_BLOCK 256  /* of the contract's dot product; a thread places each k of one */
#define CONV_COLUMNS 64 /* of a tile, which has GEMM_ROWS rows */

/* Offsets in the three buffers, and a position in the image; or steps in these. They wrap, since
 * only their sums need be in range. */
typedef struct conv_place {
    uint64_t image, factor, out, at[2];
} conv_place;

typedef struct conv_axis {
    int64_t size;
    conv_place stride;
} conv_axis;

typedef struct conv_params {
    conv_place origin;
    conv_axis unit, column, rows[3], depth[3];
    int64_t row_count, depth_count;
    uint64_t extent[2]; /* the image's height and width */
    int64_t has_bias, bias_offset, bias_step;
    /* A group takes `blocks` blocks of k. If that is not all of them, the groups are repeated for
     * each further share, whose results lie `share_step` further on in out. */
    int64_t first_block, blocks, share_step;
} conv_params;

#endif
