/* The one list of operations, behind one calling convention. Conformance cases, `samebits bench`
 * and the bindings find operations here, by name. */
#ifndef SBI_OPS_LIST_H
#define SBI_OPS_LIST_H

#include "ops/frame.h"

/* An operation names at most 16 parameters, and its list may have two numbers for each axis. */
#define SBI_NAMED_PARAMS 16
#define SBI_MAX_PARAMS (SBI_NAMED_PARAMS + 2 * SB_MAX_DIMS)

typedef const sb_tensor *const *sbi_tensors;

typedef struct sbi_op {
    const char *name;
    int outputs;
    const char *inputs[SBI_MAX_INPUTS + 1];   /* names, up to the first NULL */
    const char *params[SBI_NAMED_PARAMS + 1]; /* likewise; all are passed as doubles */
    /* Private to the list: use sbi_op_call. */
    sb_status (*call)(sb_context *context, sb_tensor **outputs, sbi_tensors inputs,
                      const double *params);
} sbi_op;

/* A last parameter whose name starts with '#' is a count, and that many more numbers follow it. */
bool sbi_op_has_list(const sbi_op *op);

/* A parameter as a whole number. It saturates, so that the operation refuses what is too large. */
int sbi_param_int(double param);
int64_t sbi_param_int64(double param);

/* The count at `params` and the numbers after it, in both forms. */
typedef struct sbi_list {
    int count;
    int axes[2 * SB_MAX_DIMS];
    int64_t sizes[2 * SB_MAX_DIMS];
} sbi_list;

sbi_list sbi_param_list(const double *params);

/* Defines call_NAME, for an entry, from an expression of context, out, in and params. */
#define SBI_CALL(name, expression)                                                                 \
    static sb_status call_##name(sb_context *context, sb_tensor **out, sbi_tensors in,             \
                                 const double *params) {                                           \
        (void)in, (void)params;                                                                    \
        return expression;                                                                         \
    }
#define SBI_UNARY_CALL(name) SBI_CALL(name, sb_##name(context, out, in[0]))
#define SBI_BINARY_CALL(name) SBI_CALL(name, sb_##name(context, out, in[0], in[1]))
#define SBI_UNARY_ENTRY(name) {#name, 1, {"x"}, {NULL}, call_##name},
#define SBI_BINARY_ENTRY(name) {#name, 1, {"a", "b"}, {NULL}, call_##name},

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
