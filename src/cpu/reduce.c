#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_reduce(const sbi_exec *exec, const sbi_reduce_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "reduce is not built");
}
