#include "ops/list.h"

const sbi_op_family sbi_reduce_ops = {NULL, 0};
