/* The packed primitive: a product with a packed matrix, and the elementwise steps after it. */
#ifndef SBI_BASE_ARGS_PACKED_H
#define SBI_BASE_ARGS_PACKED_H

#include "base/args/conv.h"
#include "base/args/map_ops.h"

#define SBI_PACKED_STEPS 12

/* Element (i, j) is at offset + i * row + j * column. */
typedef struct sbi_strided {
    void *memory;
    int64_t offset, row, column;
} sbi_strided;

/* An operand is a matrix of c's shape, whose `column` is 0 or 1, and which may be c itself. One
 * without memory is the value in a slot. The product, with its bias, starts in slot 0. */
typedef struct sbi_packed_step {
    sbi_map_op op;
    int count;
    sbi_strided in[2];
    int from[2], to; /* slots; at most SBI_PACKED_STEPS */
} sbi_packed_step;

/* c[m, n] = a[m, k] @ panels + bias, or the last step's value. a and c are float32 with contiguous
 * rows; so is the bias. See base/args/panels.h for the panels, which give k. */
struct sbi_packed_args {
    const sbi_view *panels, *bias; /* the bias may be NULL */
    int64_t m, n;
    sbi_strided a, c;
    /* If given, a is unused: its rows are the windows of conv->x, in one group. Of conv->weight and
     * conv->y only the shapes count. */
    const sbi_conv_args *conv;
    bool finite; /* for `conv`: no weight is infinite or NaN */
    /* a and the panels hold whole numbers up to 255 in size, so each block's chain is exact. c is
     * their int32 sum, which wraps. There is no bias, and no step. */
    bool integers;
    int step_count; /* 0 unless the back end `fuses` */
    const sbi_packed_step *steps;
};

/* The convolution, with the bias, and with c for its result. */
static inline sbi_conv_args sbi_packed_conv(const sbi_packed_args *args) {
    sbi_conv_args conv = *args->conv;
    conv.bias = args->bias;
    conv.y.memory = args->c.memory;
    conv.y.offset = args->c.offset;
    conv.y.strides[1] = 1;
    conv.y.strides[3] = args->c.row;
    conv.y.strides[2] = conv.y.shape[3] * conv.y.strides[3];
    conv.y.strides[0] = conv.y.shape[2] * conv.y.strides[2];
    return conv;
}

#endif
