#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_softmax(const sbi_exec *exec, const sbi_softmax_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "softmax is not built");
}
