#include "ops/list.h"

const sbi_op_family sbi_random_ops = {NULL, 0};
