/* Moving boxes of floats between a tensor and working memory, which convolution and pooling lay
 * out to suit their vectors. */
#ifndef SBI_CPU_CONV_MOVE_H
#define SBI_CPU_CONV_MOVE_H

#include "cpu/kernels.h"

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

/* What the kernel takes: three nested loops, outermost first. */
typedef struct sbi_move_loops {
    int64_t n[3], to[3], from[3];
    int along_to, along_from; /* the loops that have a stride of 1 there, or -1 */
    bool outward;             /* `to` is the tensor, and so the side worth prefetching */
} sbi_move_loops;

/* A product of sizes. It saturates at one that no allocation can have, and that may be added to. */
static inline int64_t sbi_times(int64_t a, int64_t b) {
    const int64_t most = INT64_C(1) << 56;
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > most ? most : product;
}

#endif
