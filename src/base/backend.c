#include "base/backend.h"

#include "base/error.h"

sb_status sbi_exec_check(const sbi_exec *exec) {
    if (atomic_load_explicit(exec->cancelled, memory_order_relaxed)) {
        return SBI_FAIL(SB_ERROR_CANCELLED, "the call was cancelled through its context");
    }
    return SB_OK;
}
