/* The CPU as a device: its back-end table, whose entries set the floating-point mode. */
#include <pthread.h>
#include <string.h>

#include "base/fpmode.h"
#include "base/host.h"
#include "cpu/cpu.h"
#include "cpu/primitives.h"
#include "cpu/storage.h"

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

static int64_t pack_width(const sbi_exec *exec) {
    return sbi_cpu_kernels(exec)->panel;
}

static sb_status fixed_decode(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    RETURN_GUARDED(sbi_cpu_fixed_decode(exec, to, from));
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
                                    .pack_width = pack_width,
                                    .fuses = true,
                                    .fixed_decode = fixed_decode,
                                    SBI_PRIMITIVES(ENTRY)};

static sbi_device device = {
    .name = "cpu", .backend = &backend, .is_host = true, .address = address};

static void describe(void) {
    device.hardware = sbi_host_get()->model;
}

const sbi_device *sbi_cpu_device(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
    return &device;
}
