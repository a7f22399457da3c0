/* What the convolution's kernels share; cpu/conv_kernels.h says what they do. */
#ifndef SBI_CPU_KERNELS_CONV_H
#define SBI_CPU_KERNELS_CONV_H

#include "cpu/conv_kernels.h"
#include "cpu/kernels/table.h"

enum {
    LOW_ROWS = TILE_ROWS - 2 /* with these two heights, at most one row is wasted */
};

/* Low strips end a block whose rows high ones alone would overshoot by two or more. */
INLINE bool wants_low(int64_t left) {
    return left <= LOW_ROWS || (left > TILE_ROWS && left <= 2 * TILE_ROWS - 2);
}

void KERNEL(conv_planes)(const sbi_conv_planes *planes);
void KERNEL(conv_move)(float *to, const float *from, const sbi_move_loops *loops);

#endif
