/* Listing and opening devices. */
#include <string.h>

#include "base/error.h"
#include "cpu/cpu.h"
#include "gpu/devices.h"
#include "tensor/opening.h"
#include "verify/attest.h"

const char *sb_device_name(int index) {
    const sbi_gpu *gpu = index > 0 ? sbi_gpu_at(index - 1) : NULL;
    return index == 0 ? sbi_cpu_device()->name : gpu ? gpu->name : NULL;
}

sb_status sbi_device_open(const char *name, const sbi_device **device) {
    if (strcmp(name, sbi_cpu_device()->name) == 0) {
        *device = sbi_cpu_device();
        return SB_OK;
    }
    sbi_gpu *gpu;
    SBI_TRY(sbi_gpu_find(name, &gpu));
    SBI_TRY(sbi_gpu_open(gpu));
    SBI_TRY(sbi_attest(gpu));
    *device = &gpu->device;
    return SB_OK;
}
