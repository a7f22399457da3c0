#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_norm(const sbi_exec *exec, const sbi_norm_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "norm is not built");
}
