/* The CPU as a device: its instruction sets and its back-end table. */
#include <pthread.h>
#include <string.h>

#include "base/fpmode.h"
#include "base/host.h"
#include "cpu/cpu.h"
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/storage.h"

extern const sbi_kernels sbi_kernels_portable, sbi_kernels_avx2, sbi_kernels_avx512,
    sbi_kernels_neon;

static const sbi_kernels *instruction_sets[3] = {&sbi_kernels_portable};
static int instruction_set_count = 1;

static sb_status trim(const sbi_exec *exec) {
    (void)exec;
    sbi_storage_trim();
    return SB_OK;
}

static uintptr_t address(const void *memory) {
    return (uintptr_t)memory;
}

static sb_status write_view(const sbi_exec *exec, const sbi_view *to, const void *host) {
    (void)exec;
    const size_t bytes = (size_t)sbi_view_count(to) * sb_dtype_size(to->dtype);
    if (host) {
        memcpy(sbi_view_address(to), host, bytes);
    } else {
        memset(sbi_view_address(to), 0, bytes);
    }
    return SB_OK;
}

#define RETURN_GUARDED(call)                                                                       \
    const sbi_fpmode caller = sbi_fpmode_enter();                                                  \
    const sb_status status = (call);                                                               \
    sbi_fpmode_leave(caller);                                                                      \
    return status

static sb_status copy(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    RETURN_GUARDED(sbi_cpu_copy(exec, to, from));
}

static sb_status range(const sbi_exec *exec, const sbi_view *from, double *least,
                       double *greatest) {
    RETURN_GUARDED(sbi_cpu_range(exec, from, least, greatest));
}

static sb_status matmul(const sbi_exec *exec, const sbi_matmul_args *args) {
    RETURN_GUARDED(sbi_cpu_matmul(exec, args));
}

static int64_t pack_width(const sbi_exec *exec) {
    return sbi_cpu_kernels(exec)->panel;
}

static sb_status fixed_matmul(const sbi_exec *exec, const sbi_fixed_args *args) {
    RETURN_GUARDED(sbi_cpu_fixed_matmul(exec, args));
}

static sb_status fixed_decode(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    RETURN_GUARDED(sbi_cpu_fixed_decode(exec, to, from));
}

static sb_status scan(const sbi_exec *exec, const sbi_scan_args *args) {
    RETURN_GUARDED(sbi_cpu_scan(exec, args));
}

static sb_status center(const sbi_exec *exec, const sbi_center_args *args) {
    RETURN_GUARDED(sbi_cpu_center(exec, args));
}

#define DEFINE(name)                                                                               \
    static sb_status guarded_##name(const sbi_exec *exec, const sbi_##name##_args *args) {         \
        RETURN_GUARDED(sbi_cpu_##name(exec, args));                                                \
    }
SBI_PRIMITIVES(DEFINE)

#define ENTRY(name) .name = guarded_##name,

static const sbi_backend backend = {.allocate = sbi_storage_allocate,
                                    .free = sbi_storage_free,
                                    .trim = trim,
                                    .read = sbi_cpu_read,
                                    .write = write_view,
                                    .copy = copy,
                                    .range = range,
                                    .matmul = matmul,
                                    .pack_width = pack_width,
                                    .fuses = true,
                                    .fixed_matmul = fixed_matmul,
                                    .fixed_decode = fixed_decode,
                                    .scan = scan,
                                    .center = center,
                                    SBI_PRIMITIVES(ENTRY)};

static sbi_device device = {
    .name = "cpu", .backend = &backend, .is_host = true, .address = address};

static void discover(void) {
    const sbi_host *host = sbi_host_get();
    device.hardware = host->model;
#if defined(__x86_64__)
    if (host->avx2) {
        instruction_sets[instruction_set_count++] = &sbi_kernels_avx2;
    }
    if (host->avx512) {
        instruction_sets[instruction_set_count++] = &sbi_kernels_avx512;
    }
#elif defined(__aarch64__)
    if (host->neon) {
        instruction_sets[instruction_set_count++] = &sbi_kernels_neon;
    }
#endif
}

const sbi_device *sbi_cpu_device(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, discover);
    return &device;
}

const char *sb_isa_name(int index) {
    sbi_cpu_device();
    return index >= 0 && index < instruction_set_count ? instruction_sets[index]->name : NULL;
}

const sbi_kernels *sbi_cpu_kernels(const sbi_exec *exec) {
    return instruction_sets[exec->isa];
}
