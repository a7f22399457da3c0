#include "verify/cases.h"

const sbi_family sbi_reduce_cases = {NULL, 0};
