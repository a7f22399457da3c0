#include "oracle.h"

const oracle_entry oracle_softmax_entries[] = {{NULL, NULL, NULL}};
