#include "verify/cases.h"

const sbi_family sbi_functions_cases = {NULL, 0};
