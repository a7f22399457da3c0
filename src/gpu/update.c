#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_update(sbi_job *job, const sbi_update_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "update is not built");
}
