/* A cast that is made only when needed. */
#ifndef SBI_OPS_CAST_H
#define SBI_OPS_CAST_H

#include "samebits/tensor.h"

/* x itself if it has the type, or else a cast: a reference in *out, which must be NULL. */
sb_status sbi_as_type(sb_context *context, sb_tensor **out, const sb_tensor *x, sb_dtype dtype);

#endif
