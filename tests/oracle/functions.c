#include "oracle.h"

const oracle_entry oracle_functions_entries[] = {{NULL, NULL, NULL}};
