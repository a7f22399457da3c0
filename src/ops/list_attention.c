#include "ops/list.h"

const sbi_op_family sbi_attention_ops = {NULL, 0};
