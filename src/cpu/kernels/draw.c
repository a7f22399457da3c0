#include "cpu/kernels/table.h"

struct sbi_draw_kernels {
    int none;
};

const struct sbi_draw_kernels KERNEL(draw_kernels) = {0};
