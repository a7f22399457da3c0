/* The cumsum primitive: running sums along the last axis. */
#ifndef SBI_BASE_ARGS_CUMSUM_H
#define SBI_BASE_ARGS_CUMSUM_H

#include "base/backend.h"

/* The views have one shape, and x is cast to out's type. For float32 the sums are the contract's
 * compensated ones, with canonical NaNs; for int64 they wrap. The backward pass is the same
 * primitive, on views whose last axis is reversed. */
struct sbi_cumsum_args {
    sbi_view x, out;
    bool product; /* running products instead: a plain chain from 1 */
};

#endif
