#include "verify/cases.h"

const sbi_family sbi_arithmetic_cases = {NULL, 0};
