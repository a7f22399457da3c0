#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_conv(sbi_job *job, const sbi_conv_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "conv is not built");
}
