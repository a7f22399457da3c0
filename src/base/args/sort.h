/* The sort primitive: the first k of each row's n elements in sorted order, 1 <= k <= n < 2^32. */
#ifndef SBI_BASE_ARGS_SORT_H
#define SBI_BASE_ARGS_SORT_H

#include "base/backend.h"

/* x is [..., n], of any type; values and the int64 indices are [..., k]. Integers are compared
 * exactly, and values has their type. Floats are rounded to float32, with NaN above all others and
 * -0 equal to +0. Of equal elements the lower index comes first, in either direction, and
 * values[j] = x[indices[j]], with the bits of a float32 kept.
 *
 * The backward pass writes x[indices[j]] = values[j], both float32, and leaves the rest of x. */
struct sbi_sort_args {
    bool backward, descending;
    bool has_values; /* if not, only the indices are written */
    sbi_view x, values, indices;
};

#endif
