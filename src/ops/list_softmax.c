#include "ops/list.h"

const sbi_op_family sbi_softmax_ops = {NULL, 0};
