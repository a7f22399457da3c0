#include "oracle.h"

const oracle_entry oracle_attention_entries[] = {{NULL, NULL, NULL}};
