#include "verify/cases.h"

const sbi_family sbi_index_cases = {NULL, 0};
