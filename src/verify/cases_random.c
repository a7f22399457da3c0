#include "verify/cases.h"

const sbi_family sbi_random_cases = {NULL, 0};
