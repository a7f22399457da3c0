#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_reduce(sbi_job *job, const sbi_reduce_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "reduce is not built");
}
