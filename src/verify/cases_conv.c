#include "verify/cases.h"

const sbi_family sbi_conv_cases = {NULL, 0};
