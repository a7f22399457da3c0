#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_scatter(const sbi_exec *exec, const sbi_scatter_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "scatter is not built");
}
