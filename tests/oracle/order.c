#include "oracle.h"

const oracle_entry oracle_order_entries[] = {{NULL, NULL, NULL}};
