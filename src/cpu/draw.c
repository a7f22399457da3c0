#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_draw(const sbi_exec *exec, const sbi_draw_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "draw is not built");
}
