#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_sort(sbi_job *job, const sbi_sort_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "sort is not built");
}
