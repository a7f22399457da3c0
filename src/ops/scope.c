#include "ops/scope.h"

#include <assert.h>

sb_tensor **sbi_scope_slot(sbi_scope *scope) {
    assert(scope->count < SBI_SCOPE_ROOM);
    scope->held[scope->count] = NULL;
    return &scope->held[scope->count++];
}

sb_status sbi_scope_end(sbi_scope *scope, sb_status status) {
    while (scope->count > 0) {
        sb_tensor_release(scope->held[--scope->count]);
    }
    return status;
}
