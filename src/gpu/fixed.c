#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_fixed_matmul(sbi_job *job, const sbi_fixed_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "fixed_matmul is not built");
}

sb_status sbi_gpu_fixed_decode(sbi_job *job, const sbi_view *to, const sbi_view *from) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "fixed_decode is not built");
}

sb_status sbi_gpu_range(sbi_job *job, const sbi_view *from, double *least, double *greatest) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "range is not built");
}
