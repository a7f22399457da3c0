#include "cpu/kernels/table.h"

struct sbi_scatter_kernels {
    int none;
};

const struct sbi_scatter_kernels KERNEL(scatter_kernels) = {0};
