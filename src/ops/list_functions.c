#include "ops/list.h"

const sbi_op_family sbi_functions_ops = {NULL, 0};
