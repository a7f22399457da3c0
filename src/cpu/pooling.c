#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_pooling(const sbi_exec *exec, const sbi_pooling_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "pooling is not built");
}
