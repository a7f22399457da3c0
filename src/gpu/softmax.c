#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_softmax(sbi_job *job, const sbi_softmax_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "softmax is not built");
}
