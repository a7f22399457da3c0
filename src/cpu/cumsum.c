#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_cumsum(const sbi_exec *exec, const sbi_cumsum_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "cumsum is not built");
}
