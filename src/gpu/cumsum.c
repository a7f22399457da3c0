#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_cumsum(sbi_job *job, const sbi_cumsum_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "cumsum is not built");
}
