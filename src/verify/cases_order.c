#include "verify/cases.h"

const sbi_family sbi_order_cases = {NULL, 0};
