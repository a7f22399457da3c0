#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_pooling(sbi_job *job, const sbi_pooling_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "pooling is not built");
}
