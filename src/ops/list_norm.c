#include "ops/list.h"

const sbi_op_family sbi_norm_ops = {NULL, 0};
