#include "cpu/kernels/table.h"

struct sbi_attention_kernels {
    int none;
};

const struct sbi_attention_kernels KERNEL(attention_kernels) = {0};
