/* The parameters of attention's kernels. */
#ifndef SBI_GPU_KERNELS_ATTENTION_PARAMS_H
#define SBI_GPU_KERNELS_ATTENTION_PARAMS_H

#include <stdint.h>

#define ATTENTION_THREADS_A_ROW 4
#define ATTENTION_PANEL 64 /* the columns of one set of sums; a group holds two sets */
#define ATTENTION_LIST_SIZE(threads) (2 + 2 * (threads))

/* The buffers of every kernel, in order. AT_TERMS has the statistics' shape, and holds each query's
 * dot(g, result) and then its 1 / l. attention_decode.cl describes the last two. */
enum {
    AT_Q,
    AT_K,
    AT_V,
    AT_MASK,
    AT_BIAS,
    AT_OUT,
    AT_STATISTICS,
    AT_GRAD,
    AT_TERMS,
    AT_GRAD_Q,
    AT_GRAD_K,
    AT_GRAD_V,
    AT_GRAD_BIAS,
    AT_LISTS,
    AT_PARTS,
    AT_COUNT
};

/* A view (batch, heads, rows, columns): its offset and strides. */
typedef struct attention_view {
    int64_t offset, batch, head, row, column;
} attention_view;

typedef struct attention_params {
    int64_t heads, group; /* q's heads, and how many of them share a key head */
    int64_t queries, keys, dim, width;
    int64_t lowest, highest; /* the values of key - query that causality leaves */
    int64_t slices;          /* the groups that share their rows, and divide the columns or keys */
    int64_t spans, blocks;   /* of each query, when decoding */
    float scale;
    uint32_t present; /* a bit for each buffer */
    attention_view views[AT_COUNT];
} attention_params;

#endif
