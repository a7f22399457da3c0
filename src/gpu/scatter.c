#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_scatter(sbi_job *job, const sbi_scatter_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "scatter is not built");
}
