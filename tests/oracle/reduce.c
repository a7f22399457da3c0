#include "oracle.h"

const oracle_entry oracle_reduce_entries[] = {{NULL, NULL, NULL}};
