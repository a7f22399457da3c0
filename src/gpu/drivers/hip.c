/* The HIP driver, for ROCm 6 and later: the compilers of earlier ones give an inexact square root.
 */
#include <stdio.h>
#include <string.h>

#include "gpu/drivers/hip_api.h"
#include "gpu/drivers/library.h"
#include "gpu/drivers/twins.h"

static struct { SBI_HIP_API(SBI_API_FIELD) } api;
static sbi_twins hip;

#define CALL(name, ...) sbi_twins_check(&hip, #name, api.name(__VA_ARGS__))
#define RELEASES(file)                                                                             \
    { file ".7", file ".6", "/opt/rocm/lib/" file ".7", "/opt/rocm/lib/" file ".6", NULL }

/* HIP also keeps the error for the thread, where PyTorch would take it for one of its own. */
static const char *error_name(int error) {
    api.hipGetLastError();
    return api.hipGetErrorName(error);
}

static sb_status count(int *devices) {
    static const char *const files[] = RELEASES("libamdhip64.so");
    static const sbi_symbol symbols[] = {SBI_HIP_API(SBI_API_SYMBOL){NULL, NULL}};
    if (sbi_library_open(files, symbols) != SB_OK) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "it needs ROCm 6 or 7: %s", sb_last_error());
    }
    hip.is_hip = true;
    hip.error_name = error_name;
    return sbi_twins_count(&hip, files, devices);
}

static sb_status describe(int index, sbi_gpu_facts *facts) {
    static const char *const files[] = RELEASES("libhiprtc.so");
    SBI_TRY(sbi_twins_describe(&hip, index, facts));
    sbi_twin_device *device = &hip.devices[index];
    sbi_hip_properties properties;
    SBI_TRY(CALL(hipGetDevicePropertiesR0000, &properties, device->id));
    /* Such as gfx942:sramecc+:xnack-. Code compiled without the features runs with any of them. */
    snprintf(facts->architecture, SBI_FACT_SIZE, "%.*s", (int)strcspn(properties.gcnArchName, ":"),
             properties.gcnArchName);
    const int version = hip.version_number;
    snprintf(facts->driver, SBI_FACT_SIZE, "HIP %d.%d.%d", version / 10000000,
             version / 100000 % 100, version % 100000);
    snprintf(device->compiler.flags, sizeof device->compiler.flags,
             "--offload-arch=%s " SBI_HIPRTC_FLAGS, facts->architecture);
    sbi_twins_note_compiler(device, sbi_compiler_open(&device->compiler, files, true), facts);
    return SB_OK;
}

static sb_status open_device(int index, void **device) {
    return sbi_twins_open(&hip, index, device);
}

static sb_status enter(void *own) {
    sbi_twin_device *device = own;
    SBI_TRY(CALL(hipGetDevice, &device->previous));
    return device->previous == device->id ? SB_OK : CALL(hipSetDevice, device->id);
}

static void leave(void *own) {
    const sbi_twin_device *device = own;
    if (device->previous != device->id) {
        api.hipSetDevice(device->previous);
    }
}

const sbi_driver sbi_hip_driver = {.name = "hip",
                                   .flags = SBI_HIPRTC_FLAGS,
                                   .count = count,
                                   .describe = describe,
                                   .open = open_device,
                                   .enter = enter,
                                   .leave = leave,
                                   SBI_TWINS_ENTRIES};
