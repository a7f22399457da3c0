#include "ops/list.h"

const sbi_op_family sbi_order_ops = {NULL, 0};
