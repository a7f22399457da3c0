#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_matmul(sbi_job *job, const sbi_matmul_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "matmul is not built");
}

sb_status sbi_gpu_pack(sbi_job *job, const sbi_view *to, const sbi_view *from) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "pack is not built");
}

int64_t sbi_gpu_pack_width(const sbi_exec *exec) {
    return 4;
}
