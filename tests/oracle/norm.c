#include "oracle.h"

const oracle_entry oracle_norm_entries[] = {{NULL, NULL, NULL}};
