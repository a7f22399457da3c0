#include "verify/cases.h"

const sbi_family sbi_norm_cases = {NULL, 0};
