#include "verify/cases.h"

const sbi_family sbi_softmax_cases = {NULL, 0};
