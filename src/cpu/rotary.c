#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_rotary(const sbi_exec *exec, const sbi_rotary_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "rotary is not built");
}
