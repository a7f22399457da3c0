/* The map primitive: one function, applied element by element. */
#ifndef SBI_BASE_ARGS_MAP_H
#define SBI_BASE_ARGS_MAP_H

#include "base/args/map_ops.h"
#include "base/backend.h"

#define SBI_MAP_INPUTS 4

/* The views have one shape and any types: inputs are cast to float32, or to int64 if `integers`,
 * and the result to out's type. `out` may be the very view that an input is. */
struct sbi_map_args {
    sbi_map_op op;
    bool integers;
    int count;
    sbi_view out, in[SBI_MAP_INPUTS];
};

#endif
