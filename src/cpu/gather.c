#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_gather(const sbi_exec *exec, const sbi_gather_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "gather is not built");
}
