/* Products and convolutions for inference: weights are packed once, and the elementwise operations
 * that follow run while the result is in cache. Every result has the bits of the separate
 * operations. Nothing here records gradients, and threads may share what has been packed. */
#ifndef SBI_OPS_FUSED_H
#define SBI_OPS_FUSED_H

#include "base/args/packed.h"
#include "samebits/conv.h"
#include "samebits/matmul.h"

#define SBI_MAX_STEPS SBI_PACKED_STEPS

/* A tensor that broadcasts to the result's shape, such as a scalar or a residual. If that is NULL,
 * an earlier value: number 0 is the product with its bias, and number i + 1 is step i's result. */
typedef struct sbi_operand {
    const sb_tensor *tensor;
    int value;
} sbi_operand;

/* A float32 function of the map primitive, of `count` operands, 1 or 2. */
typedef struct sbi_step {
    sbi_map_op op;
    int count;
    sbi_operand in[2];
} sbi_step;

/* The result is the last value. For gelu(product + bias) + residual:
 *
 *     {bias, 2, {{SBI_MAP_gelu, 1, {{NULL, 0}}}, {SBI_MAP_add, 2, {{NULL, 1}, {residual}}}}}
 *
 * `out` may be the very tensor that an operand is, at no cost. */
typedef struct sbi_epilogue {
    const sb_tensor *bias; /* NULL, or one for each column or output channel */
    int count;
    sbi_step steps[SBI_MAX_STEPS];
} sbi_epilogue;

/* A [k, n] matrix of zeros, for sbi_packed_write to fill; sb_pack does both at once. float16 and
 * bfloat16 are stored as they are, and any other type as float32. */
sb_status sbi_packed_create(sb_context *context, sb_packed **out, sb_dtype dtype, int64_t k,
                            int64_t n);

/* Sets the part that starts at (row, column) from `block`, a matrix with any strides. A 16-bit
 * packed matrix takes only its own type. */
sb_status sbi_packed_write(sb_context *context, sb_packed *packed, int64_t row, int64_t column,
                           const sb_tensor *block);

/* out[i, :] = column columns[i] of the matrix, as float32; `columns` is in host memory. */
sb_status sbi_packed_columns(sb_context *context, sb_tensor **out, const sb_packed *packed,
                             const int64_t *columns, int64_t count);

/* a[..., k] @ b, and then the epilogue, which may be NULL. It is fastest where the last axis of a,
 * of out and of each operand is contiguous, and their other axes continue one another. */
sb_status sbi_matmul_fused(sb_context *context, sb_tensor **out, const sb_tensor *a,
                           const sb_packed *b, const sbi_epilogue *epilogue);

/* The weights and options of a convolution. */
typedef struct sbi_filter sbi_filter;

/* weight has four axes for sb_conv2d, or three for sb_conv1d. It may be released afterwards. */
sb_status sbi_filter_create(sb_context *context, sbi_filter **out, const sb_tensor *weight,
                            const sb_conv_options *options);
/* NULL is ignored. */
void sbi_filter_destroy(sbi_filter *filter);

/* The convolution, and then the epilogue, which may be NULL. Shapes are the usual ones and any
 * strides work. A result that is allocated has its channels last in memory, which is also the
 * fastest layout for x, out and the operands. */
sb_status sbi_conv_fused(sb_context *context, sb_tensor **out, const sb_tensor *x,
                         const sbi_filter *filter, const sbi_epilogue *epilogue);

/* sb_max_pool2d or sb_avg_pool2d, but a result that is allocated has its channels last. */
sb_status sbi_pool_channels_last(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                 const sb_pool_options *options, bool is_max);

/* (a - a_zero) @ (b - b_zero) by sb_matmul's shape rules, in integers that wrap. The result is
 * int64 if a or b has 64 bits, and int32 otherwise. A zero point is NULL, or broadcasts to its
 * matrix. */
sb_status sbi_matmul_integer(sb_context *context, sb_tensor **out, const sb_tensor *a,
                             const sb_tensor *a_zero, const sb_tensor *b, const sb_tensor *b_zero);

/* The same in two parts, for a constant b of [k, n]. Each matrix is int8 or uint8, and its zero
 * point has the same type. */
sb_status sbi_pack_integer(sb_context *context, sb_packed **out, const sb_tensor *b,
                           const sb_tensor *b_zero);
sb_status sbi_matmul_integer_packed(sb_context *context, sb_tensor **out, const sb_tensor *a,
                                    const sb_tensor *a_zero, const sb_packed *b);

#endif
