/* Copies that are made only when needed. Both give a reference in *out, which must be NULL. */
#ifndef SBI_OPS_CAST_H
#define SBI_OPS_CAST_H

#include "samebits/tensor.h"

/* x itself if it has the type, or else a cast. */
sb_status sbi_as_type(sb_context *context, sb_tensor **out, const sb_tensor *x, sb_dtype dtype);

/* x itself if it has the type and is in C order, or else such a copy. */
sb_status sbi_as_dense(sb_context *context, sb_tensor **out, const sb_tensor *x, sb_dtype dtype);

#endif
