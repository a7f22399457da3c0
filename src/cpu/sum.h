/* The contract's sum of a sequence that arrives in pieces of any length. */
#ifndef SBI_CPU_SUM_H
#define SBI_CPU_SUM_H

#include "cpu/kernels.h"

/* Level 0 holds elements, level 1 the sums of their chunks, and so on: room for 2^60 elements. */
#define SBI_SUM_LEVELS 6

typedef struct sbi_sum {
    const sbi_kernels *kernels;
    int64_t held[SBI_SUM_LEVELS];
    float pending[SBI_SUM_LEVELS][SBI_SUM_CHUNK];
} sbi_sum;

void sbi_sum_start(sbi_sum *sum, const sbi_kernels *kernels);
void sbi_sum_add(sbi_sum *sum, const float *x, int64_t n);
float sbi_sum_finish(sbi_sum *sum);

#endif
