#include "verify/cases.h"

const sbi_family sbi_shape_cases = {NULL, 0};
