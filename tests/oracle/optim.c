#include "oracle.h"

const oracle_entry oracle_optim_entries[] = {{NULL, NULL, NULL}};
