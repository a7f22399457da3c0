#include "oracle.h"

const oracle_entry oracle_shape_entries[] = {{NULL, NULL, NULL}};
