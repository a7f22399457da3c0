#include "base/error.h"
#include "cpu/primitives.h"

sb_status sbi_cpu_attention(const sbi_exec *exec, const sbi_attention_args *args) {
    (void)exec;
    (void)args;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "attention is not built");
}
