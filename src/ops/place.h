/* Running on a device with operands in the caller's host memory. */
#ifndef SBI_OPS_PLACE_H
#define SBI_OPS_PLACE_H

#include "ops/list.h"

/* A reference to x if it is NULL, on the call's device or the library's own; or else, for wrapped
 * host memory, a recorded copy on that device. */
sb_status sbi_bring(sb_context *context, sb_tensor **out, const sb_tensor *x);

/* Brings the inputs, and copies results back into outputs that are wrapped host memory. */
sb_status sbi_call_staged(const sbi_op *op, sb_context *context, sb_tensor **outputs,
                          sbi_tensors inputs, const double *params);

#endif
