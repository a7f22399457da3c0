/* The map primitive on int64. */
#ifndef SBI_CPU_MAP_INTEGERS_H
#define SBI_CPU_MAP_INTEGERS_H

#include <stdint.h>

#include "base/args/map_ops.h"

void sbi_map_integers(sbi_map_op op, int64_t *out, const int64_t *const *in, int64_t n);

#endif
