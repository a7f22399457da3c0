#include "cpu/kernels/table.h"

struct sbi_softmax_kernels {
    int none;
};

const struct sbi_softmax_kernels KERNEL(softmax_kernels) = {0};
