/* The panels primitive: writing and reading a packed matrix, whose layout is the back end's own. */
#ifndef SBI_BASE_ARGS_PANELS_H
#define SBI_BASE_ARGS_PANELS_H

#include "base/backend.h"

/* `panels` is the memory: a C-order view of [k, n padded], in float32, float16 or bfloat16, that
 * began as zeros. Without `columns`, the matrix `plain`, of the same type, is written at (row,
 * column). With them, row i of `plain`, which is float32, becomes column columns[i]. */
struct sbi_panels_args {
    const sbi_view *panels, *plain;
    int64_t row, column;
    const int64_t *columns; /* in host memory, and in range */
};

#endif
