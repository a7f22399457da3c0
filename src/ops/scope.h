/* Temporary tensors for code that composes operations. The owner of a scope writes
 *
 *     sbi_scope scope = {.context = context};
 *     return sbi_scope_end(&scope, body(&scope, ...));
 *
 * and the body, which may return at any point, `SBI_LET(scope, sum, sb_add, a, b);`. */
#ifndef SBI_OPS_SCOPE_H
#define SBI_OPS_SCOPE_H

#include "base/error.h"
#include "samebits/tensor.h"

#define SBI_SCOPE_ROOM 48

typedef struct sbi_scope {
    sb_context *context;
    int count;
    sb_tensor *held[SBI_SCOPE_ROOM];
} sbi_scope;

/* A place for a tensor, holding NULL; the scope releases whatever is put there. */
sb_tensor **sbi_scope_slot(sbi_scope *scope);

/* Releases the tensors, and returns `status`. */
sb_status sbi_scope_end(sbi_scope *scope, sb_status status);

/* Declares `name` as the result of function(context, &name, ...), or returns its failure. */
#define SBI_LET(scope, name, function, ...)                                                        \
    sb_tensor **const name##_slot = sbi_scope_slot(scope);                                         \
    SBI_TRY(function((scope)->context, name##_slot, __VA_ARGS__));                                 \
    sb_tensor *const name = *name##_slot

#endif
