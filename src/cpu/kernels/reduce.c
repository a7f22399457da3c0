#include "cpu/kernels/table.h"

struct sbi_reduce_kernels {
    int none;
};

const struct sbi_reduce_kernels KERNEL(reduce_kernels) = {0};
