#include "oracle.h"

const oracle_entry oracle_random_entries[] = {{NULL, NULL, NULL}};
