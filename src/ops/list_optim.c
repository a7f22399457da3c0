#include "ops/list.h"

const sbi_op_family sbi_optim_ops = {NULL, 0};
