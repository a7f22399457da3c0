#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_rotary(sbi_job *job, const sbi_rotary_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "rotary is not built");
}
