#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_center(sbi_job *job, const sbi_center_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "center is not built");
}
