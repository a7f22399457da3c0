#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_sort(const sbi_exec *exec, const sbi_sort_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "sort is not built");
}
