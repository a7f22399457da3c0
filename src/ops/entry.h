/* An entry in the list of operations (ops/list.h), and what the list_NAME.c files write theirs
 * with. */
#ifndef SBI_OPS_ENTRY_H
#define SBI_OPS_ENTRY_H

#include "base/integer.h"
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
    /* The rest is private to the list: use sbi_op_call. */
    sb_status (*call)(sb_context *context, sb_tensor **outputs, sbi_tensors inputs,
                      const double *params);
    /* NULL, or tried first on a GPU: a better way with some operands in host memory than copying
     * them there. It says whether it has taken the call. */
    sb_status (*from_host)(const sbi_call *call, sb_tensor **outputs, sbi_tensors inputs,
                           bool *taken);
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

#endif
