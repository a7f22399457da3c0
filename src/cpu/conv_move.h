/* Moving boxes of floats between a tensor and working memory, which convolution and pooling lay
 * out to suit their vectors. */
#ifndef SBI_CPU_CONV_MOVE_H
#define SBI_CPU_CONV_MOVE_H

#include "cpu/conv_kernels.h"

#define SBI_MOVE_AXES 4

/* A length, and the strides in working memory and in the tensor. */
typedef struct sbi_move_axis {
    int64_t n, near, far;
} sbi_move_axis;

typedef struct sbi_box {
    float *near, *far;
    sbi_move_axis axes[SBI_MOVE_AXES]; /* in any order */
} sbi_box;

void sbi_move_in(const sbi_kernels *kernels, sbi_box box);
void sbi_move_out(const sbi_kernels *kernels, sbi_box box);

#endif
