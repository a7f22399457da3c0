#include "oracle.h"

const oracle_entry oracle_index_entries[] = {{NULL, NULL, NULL}};
