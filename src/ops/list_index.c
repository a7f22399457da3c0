#include "ops/list.h"

const sbi_op_family sbi_index_ops = {NULL, 0};
