#include "base/error.h"
#include "gpu/driver.h"

static sb_status count(int *devices) {
    *devices = 0;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "the cuda driver is not built");
}

const sbi_driver sbi_cuda_driver = {.name = "cuda", .count = count};
