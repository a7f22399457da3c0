#include "oracle.h"

const oracle_entry oracle_arithmetic_entries[] = {{NULL, NULL, NULL}};
