#include "cpu/kernels/table.h"

struct sbi_conv_kernels {
    int none;
};

const struct sbi_conv_kernels KERNEL(conv_kernels) = {0};
