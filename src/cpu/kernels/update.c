#include "cpu/kernels/table.h"

struct sbi_update_kernels {
    int none;
};

const struct sbi_update_kernels KERNEL(update_kernels) = {0};
