#include "cpu/kernels/table.h"

struct sbi_norm_kernels {
    int none;
};

const struct sbi_norm_kernels KERNEL(norm_kernels) = {0};
