#include "cpu/kernels/table.h"

struct sbi_pooling_kernels {
    int none;
};

const struct sbi_pooling_kernels KERNEL(pooling_kernels) = {0};
