/* Pooling with a plane in each lane. A band of rows is staged as [row][column][lane], so the
 * kernels are the plain loops over windows, whatever their shape. */
#ifndef SBI_CPU_POOLING_KERNELS_H
#define SBI_CPU_POOLING_KERNELS_H

#include "cpu/kernels.h"

/* A window along one axis: its taps inside the input, and how many an average counts. */
typedef struct sbi_window {
    int64_t offset; /* of the first, in floats from the band's start */
    int64_t taps, counted;
} sbi_window;

typedef struct sbi_pooling_band {
    float *x, *y, *x_grad;
    int64_t count[2];
    const sbi_window *windows[2];
    int64_t tap[2]; /* the floats from one to the next */
} sbi_pooling_band;

/* The backward kernels add to x_grad, and leave its NaNs canonical. */
typedef void sbi_pooling_kernel(const sbi_pooling_band *band);

/* One row of results, read and written in place, for channels that are contiguous in x and y. */
typedef struct sbi_pooling_row {
    const float *x;
    float *y;
    int64_t channels, count, y_step;
    sbi_window down;
    const sbi_window *across;
    int64_t tap[2];
    bool is_max;
} sbi_pooling_row;

struct sbi_pooling_kernels {
    void (*row)(const sbi_pooling_row *row);
    sbi_pooling_kernel *max, *max_backward, *average, *average_backward;
};

#endif
