#include "oracle.h"

const oracle_entry oracle_conv_entries[] = {{NULL, NULL, NULL}};
