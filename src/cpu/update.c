#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_update(const sbi_exec *exec, const sbi_update_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "update is not built");
}
