/* The kernels behind the map primitive. */
#ifndef SBI_CPU_MAP_KERNELS_H
#define SBI_CPU_MAP_KERNELS_H

#include "base/args/map.h"

/* out[i] = f(in[0][i], in[1][i], ...) for i < n. `out` may be one of the inputs. */
typedef void sbi_map_line(float *out, const float *const *in, int64_t n);

/* By sbi_map_op; NULL for the other family's. */
struct sbi_arithmetic_kernels {
    sbi_map_line *lines[SBI_MAP_OPS];
};

struct sbi_functions_kernels {
    sbi_map_line *lines[SBI_MAP_OPS];
};

#endif
