#include "base/error.h"
#include "gpu/driver.h"

static sb_status count(int *devices) {
    *devices = 0;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "the hip driver is not built");
}

const sbi_driver sbi_hip_driver = {.name = "hip", .count = count};
