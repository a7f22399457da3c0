#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_gather(sbi_job *job, const sbi_gather_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "gather is not built");
}
