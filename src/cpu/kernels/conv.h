/* The convolution kernels that have a file of their own; cpu/conv.h says what they do. */
#ifndef SBI_CPU_KERNELS_CONV_H
#define SBI_CPU_KERNELS_CONV_H

#include "cpu/conv.h"
#include "cpu/kernels/table.h"

void KERNEL(conv_move)(float *to, const float *from, const sbi_move_loops *loops);

#endif
