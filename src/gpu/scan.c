#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_scan(sbi_job *job, const sbi_scan_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "scan is not built");
}
