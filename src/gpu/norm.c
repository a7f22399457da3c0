#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_norm(sbi_job *job, const sbi_norm_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "norm is not built");
}
