#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_conv(const sbi_exec *exec, const sbi_conv_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "conv is not built");
}
