/* Convolution as a product whose left operand is never built. Once the input is staged with its
 * padding, a pixel's tap lies at (the pixel's offset) + (the tap's offset). The forward pass has a
 * row for each pixel and a k for each tap, and the weight gradient has them the other way round. */
#ifndef SBI_CPU_CONV_H
#define SBI_CPU_CONV_H

#include "base/integer.h"
#include "cpu/conv_move.h"

/* One block of totals[m, n] += A[m, k] @ b[k, n], where A[i, k] = a[rows[i] + steps[k]]. b and the
 * totals are in panels, whose rows are a panel's width apart and are used to a whole vector. The
 * totals need room for a tile's rows past m. */
typedef struct sbi_conv_block {
    int64_t m, n, k;
    const float *a, *b;
    const int64_t *rows, *steps;
    float *totals;
    int64_t b_panel, totals_panel; /* from one panel to the next */
    bool first, last;              /* the totals start from +0; their NaNs are made canonical */
    bool biased;                   /* after the last block, b's row k is added */
    bool lanewise;                 /* each column has its own A, at a + its number; one panel */
} sbi_conv_block;

/* One block of c[m, n] += a[m, k] @ b[k, n], where b is in panels and the rows of a and c are
 * contiguous. */
typedef struct sbi_conv_planes {
    int64_t m, n, k;
    sbi_matrix a, c;
    const float *b;
    int64_t b_panel;
    bool first, last;
    sbi_matrix bias; /* a column, added after the last block; no data if there is none */
    sbi_matrix next; /* what will be packed next, to be prefetched: next_k rows of about n */
    int64_t next_k;
} sbi_conv_planes;

struct sbi_conv_kernels {
    void (*tiles)(const sbi_conv_block *block);
    void (*planes)(const sbi_conv_planes *planes);
    void (*move)(float *to, const float *from, const sbi_move_loops *loops);
};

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

sbi_conv sbi_conv_describe(const sbi_exec *exec, const sbi_conv_args *args);

/* How many threads the convolution keeps busy. */
int sbi_conv_threads(const sbi_conv *c);

/* The floats of L2 that a task may plan on. */
int64_t sbi_conv_cache_floats(void);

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
