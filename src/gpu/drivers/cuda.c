/* The CUDA driver. It works in each device's primary context, as PyTorch and the CUDA runtime do,
 * so their memory and streams are valid here. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/library.h"
#include "gpu/drivers/twins.h"

enum {
    SBI_CUDA_CONSTANTS(SBI_API_CONSTANT) MOST_ARCHITECTURES = 256
};

static struct { SBI_CUDA_API(SBI_API_FIELD) } api;
static sbi_twins cuda;

#define CALL(name, ...) sbi_twins_check(&cuda, #name, api.name(__VA_ARGS__))

static const char *error_name(int error) {
    const char *name = NULL;
    api.cuGetErrorName(error, &name);
    return name;
}

static sb_status count(int *devices) {
    static const char *const files[] = {"libcuda.so.1", NULL};
    static const sbi_symbol symbols[] = {SBI_CUDA_API(SBI_API_SYMBOL){NULL, NULL}};
    SBI_TRY(sbi_library_open(files, symbols));
    cuda.error_name = error_name;
    return sbi_twins_count(&cuda, files, devices);
}

static bool can_compile(const char *const *files, int architecture) {
    struct {
        SBI_NVRTC_API(SBI_API_FIELD)
    } nvrtc;
#define SYMBOL(result, name, parameters) {#name, &nvrtc.name},
    const sbi_symbol symbols[] = {SBI_NVRTC_API(SYMBOL){NULL, NULL}};
    int known[MOST_ARCHITECTURES], known_count;
    if (sbi_library_open(files, symbols) != SB_OK ||
        nvrtc.nvrtcGetNumSupportedArchs(&known_count) != 0 || known_count > MOST_ARCHITECTURES ||
        nvrtc.nvrtcGetSupportedArchs(known) != 0) {
        return false;
    }
    bool found = false;
    for (int i = 0; i < known_count; i++) {
        found |= known[i] == architecture;
    }
    return found;
}

/* The file that a function pointer's code came from, or "". */
static const char *library_of(const void *pointer) {
    void *address;
    memcpy(&address, pointer, sizeof address);
    Dl_info library;
    return dladdr(address, &library) ? library.dli_fname : "";
}

/* The API gives only CUDA's version. The driver's own release ends its library's real name. */
static void describe_driver(char text[SBI_FACT_SIZE]) {
    static const char stem[] = "/libcuda.so.";
    char *path = realpath(library_of(&api.cuGetErrorName), NULL);
    const char *name = path ? strstr(path, stem) : NULL;
    const char *release = name && strchr(name + strlen(stem), '.') ? name + strlen(stem) : "";
    snprintf(text, SBI_FACT_SIZE, "CUDA %d.%d%s%.32s", cuda.version_number / 1000,
             cuda.version_number % 1000 / 10, *release ? ", release " : "", release);
    free(path);
}

/* NVRTC opens its other half by name when it first compiles, and PyPI's is on no search path. */
static void load_builtins(const sbi_compiler *compiler) {
    const char *library = library_of(&compiler->api.version.call), *slash = strrchr(library, '/');
    char path[4096];
    if (slash && snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%s", (int)(slash - library),
                          library, compiler->version + strlen("NVRTC ")) < (int)sizeof path) {
        dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
}

/* The newest NVRTC that knows the architecture (13 has dropped those before sm_75), and is not of
 * a later major release than the driver, which could not load its code. */
static sb_status find_compiler(sbi_compiler *compiler, int architecture) {
    static const struct {
        int major;
        const char *files[3];
    } releases[] = {{13, {"libnvrtc.so.13", "/usr/local/cuda/lib64/libnvrtc.so.13"}},
                    {12, {"libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so.12"}}};
    const int major = cuda.version_number / 1000;
    if (major < 12) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "its driver is for CUDA %d, but must be for 12 or later", major);
    }
    snprintf(compiler->flags, sizeof compiler->flags, "--gpu-architecture=sm_%d " SBI_NVRTC_FLAGS,
             architecture);
    for (size_t i = 0; i < SBI_COUNT(releases); i++) {
        if (releases[i].major <= major && can_compile(releases[i].files, architecture)) {
            SBI_TRY(sbi_compiler_open(compiler, releases[i].files, false));
            load_builtins(compiler);
            return SB_OK;
        }
    }
    const bool is_new = major >= 13 && architecture >= 75;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                    "no NVRTC that compiles for sm_%d could be loaded: libnvrtc.so.%d is in the "
                    "CUDA toolkit, and in PyPI's nvidia-cuda-nvrtc%s",
                    architecture, is_new ? 13 : 12, is_new ? "" : "-cu12");
}

static sb_status describe(int index, sbi_gpu_facts *facts) {
    SBI_TRY(sbi_twins_describe(&cuda, index, facts));
    sbi_twin_device *device = &cuda.devices[index];
    int major, minor;
    SBI_TRY(CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                 device->id));
    SBI_TRY(CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                 device->id));
    snprintf(facts->architecture, SBI_FACT_SIZE, "sm_%d", 10 * major + minor);
    describe_driver(facts->driver);
    sbi_twins_note_compiler(device, find_compiler(&device->compiler, 10 * major + minor), facts);
    return SB_OK;
}

static sb_status open_device(int index, void **own) {
    SBI_TRY(sbi_twins_open(&cuda, index, own));
    sbi_twin_device *device = *own;
    if (!device->context) {
        void *context;
        SBI_TRY(CALL(cuDevicePrimaryCtxRetain, &context, device->id));
        device->context = context;
    }
    return SB_OK;
}

static sb_status enter(void *device) {
    return CALL(cuCtxPushCurrent_v2, ((sbi_twin_device *)device)->context);
}

static void leave(void *device) {
    (void)device;
    void *context;
    api.cuCtxPopCurrent_v2(&context);
}

const sbi_driver sbi_cuda_driver = {.name = "cuda",
                                    .flags = SBI_NVRTC_FLAGS,
                                    .count = count,
                                    .describe = describe,
                                    .open = open_device,
                                    .enter = enter,
                                    .leave = leave,
                                    SBI_TWINS_ENTRIES};
