#include "verify/cases.h"

const sbi_family sbi_attention_cases = {NULL, 0};
