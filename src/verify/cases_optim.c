#include "verify/cases.h"

const sbi_family sbi_optim_cases = {NULL, 0};
