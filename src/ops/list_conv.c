#include "ops/list.h"

const sbi_op_family sbi_conv_ops = {NULL, 0};
