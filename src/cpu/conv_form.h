/* Convolution as a product whose left operand is never built. Once the input is staged with its
 * padding, a pixel's tap lies at (the pixel's offset) + (the tap's offset). The forward pass has a
 * row for each pixel and a k for each tap, and the weight gradient has them the other way round. */
#ifndef SBI_CPU_CONV_FORM_H
#define SBI_CPU_CONV_FORM_H

#include "base/args/conv.h"
#include "base/integer.h"
#include "cpu/conv_move.h"

/* Tap t of result i, for t < taps and i < count, is input origin + i * stride + t * dilation, or +0
 * if that is not below `size`. The input gradient has a negative dilation. */
typedef struct sbi_conv_axis {
    int64_t size, count, taps, origin, stride, dilation;
} sbi_conv_axis;

/* A tensor's strides; 0 for an axis that it lacks. */
typedef struct sbi_conv_operand {
    float *data;
    int64_t sample, unit, column, channel, step[2];
} sbi_conv_operand;

/* y[sample, unit, column, pixel] from x[sample, unit, channel, pixel] and
 * weight[unit, column, channel, tap]. Vectors run along the columns. A unit is a group, and the
 * columns are its outputs; where those are too few the two change places, which is `lanewise`. */
typedef struct sbi_conv {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    int64_t samples, units, columns, channels;
    sbi_conv_axis axes[2];
    sbi_conv_operand x, weight, y, bias; /* no data if there is no bias */
    bool lanewise;
} sbi_conv;

static inline int64_t sbi_conv_taps(const sbi_conv *c) {
    return c->axes[0].taps * c->axes[1].taps;
}

static inline int64_t sbi_conv_pixels(const sbi_conv *c) {
    return c->axes[0].count * c->axes[1].count;
}

/* The forward pass, with a unit for each group. */
sbi_conv sbi_conv_describe(const sbi_exec *exec, const sbi_conv_args *args);

/* How many threads the convolution keeps busy. */
int sbi_conv_threads(const sbi_conv *c);

/* The operand from this unit and column on. It must not be empty. */
static inline float *sbi_conv_at(const sbi_conv_operand *x, int64_t unit, int64_t column) {
    return x->data + unit * x->unit + column * x->column;
}

/* Whether the operand's rows, each of `width` pixels, follow one another as one row would. */
static inline bool sbi_conv_is_flat(const sbi_conv_operand *x, int64_t height, int64_t width) {
    return height == 1 || width == 1 || x->step[0] == width * x->step[1];
}

/* These write y, and the weight's gradient from y's. The pointwise one is for an unpadded kernel of
 * one tap, one unit, and rows that are flat and contiguous in x and y. */
sb_status sbi_conv_forward(const sbi_conv *c);
sb_status sbi_conv_pointwise(const sbi_conv *c);
sb_status sbi_conv_weight_gradient(const sbi_conv *c);

#endif
