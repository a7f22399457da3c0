/* The one list of operations, behind one calling convention. Conformance cases, `samebits bench`
 * and the bindings find operations here, by name. */
#ifndef SBI_OPS_LIST_H
#define SBI_OPS_LIST_H

#include "ops/entry.h"

/* NULL past the last operation, or for an unknown name. */
const sbi_op *sbi_op_at(size_t index);
const sbi_op *sbi_op_find(const char *name);

/* The arrays have one entry for each of the operation's names. An optional input may be NULL. On a
 * GPU, operands in wrapped host memory are copied there, and results back. */
sb_status sbi_op_call(const sbi_op *op, sb_context *context, sb_tensor **outputs,
                      sbi_tensors inputs, const double *params);

#endif
