/* The one list of operations, behind one calling convention. Conformance cases, `samebits bench`
 * and the bindings find operations here, by name. */
#ifndef SBI_OPS_LIST_H
#define SBI_OPS_LIST_H

#include "ops/frame.h"

#define SBI_MAX_PARAMS 8

typedef const sb_tensor *const *sbi_tensors;

typedef struct sbi_op {
    const char *name;
    int outputs;
    const char *inputs[SBI_MAX_INPUTS + 1]; /* names, up to the first NULL */
    const char *params[SBI_MAX_PARAMS + 1]; /* likewise; flags and counts are passed as doubles */
    /* Private to the list: use sbi_op_call. */
    sb_status (*call)(sb_context *context, sb_tensor **outputs, sbi_tensors inputs,
                      const double *params);
} sbi_op;

/* Each list_NAME.c defines one, and list.c names it. */
typedef struct sbi_op_family {
    const sbi_op *ops;
    size_t count;
} sbi_op_family;

/* NULL past the last operation, or for an unknown name. */
const sbi_op *sbi_op_at(size_t index);
const sbi_op *sbi_op_find(const char *name);

/* The arrays have one entry for each of the operation's names. An optional input may be NULL. */
sb_status sbi_op_call(const sbi_op *op, sb_context *context, sb_tensor **outputs,
                      sbi_tensors inputs, const double *params);

#endif
