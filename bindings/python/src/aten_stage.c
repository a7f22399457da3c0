/* A device that computes nothing. An operation that is rehearsed on it checks its shapes and
 * leaves its gradient rule on the tape, at no other cost. */
#include "aten.h"

#include "base/error.h"
#include "base/memory.h"

static sb_status allocate_nothing(const sbi_exec *exec, uint64_t bytes, void **memory) {
    (void)exec, (void)bytes;
    return (*memory = sbi_alloc(1)) ? SB_OK : SB_ERROR_MEMORY;
}

#define SKIP(name)                                                                                 \
    static sb_status skip_##name(const sbi_exec *exec, const sbi_##name##_args *args) {            \
        (void)exec, (void)args;                                                                    \
        return SB_OK;                                                                              \
    }
#define SKIP_ENTRY(name) .name = skip_##name,

SBI_PRIMITIVES(SKIP)

static sb_status skip_write(const sbi_exec *exec, const sbi_view *to, const void *host) {
    (void)exec, (void)to, (void)host;
    return SB_OK;
}

static sb_status skip_copy(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    return skip_write(exec, to, from);
}

static sb_status refuse_read(const sbi_exec *exec, const sbi_view *from, int64_t first,
                             int64_t count, void *host) {
    (void)exec, (void)from, (void)first, (void)count, (void)host;
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "an operation that reads values can't be rehearsed");
}

static sb_status refuse_range(const sbi_exec *exec, const sbi_view *from, double *least,
                              double *greatest) {
    *least = *greatest = 0;
    return refuse_read(exec, from, 0, 0, NULL);
}

static const sbi_backend idle = {.allocate = allocate_nothing,
                                 .free = sbi_free,
                                 .read = refuse_read,
                                 .range = refuse_range,
                                 .write = skip_write,
                                 .copy = skip_copy,
                                 SBI_PRIMITIVES(SKIP_ENTRY)};

const sbi_device sbi_aten_stage = {"rehearsal", "", &idle, .is_host = true};
