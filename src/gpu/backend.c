#include "gpu/backend.h"

#include "gpu/host_matmul.h"
#include "gpu/primitives.h"

#define RETURN_IN_JOB(call)                                                                        \
    sbi_job job;                                                                                   \
    SBI_TRY(sbi_job_begin(&job, exec));                                                            \
    return sbi_job_end(&job, call)

static sb_status allocate(const sbi_exec *exec, uint64_t bytes, void **memory) {
    RETURN_IN_JOB(sbi_buffer_allocate(job.gpu, bytes, (sbi_buffer **)memory));
}

static sb_status trim(const sbi_exec *exec) {
    RETURN_IN_JOB((sbi_buffers_trim(job.gpu), SB_OK));
}

static sb_status synchronise(const sbi_exec *exec) {
    RETURN_IN_JOB(job.gpu->driver->synchronise(job.gpu->handle));
}

static sb_status read_view(const sbi_exec *exec, const sbi_view *from, int64_t first, int64_t count,
                           void *host) {
    RETURN_IN_JOB(sbi_gpu_read(&job, from, first, count, host));
}

static sb_status write_view(const sbi_exec *exec, const sbi_view *to, const void *host) {
    RETURN_IN_JOB(sbi_gpu_write(&job, to, host));
}

static sb_status range(const sbi_exec *exec, const sbi_view *from, double *least,
                       double *greatest) {
    RETURN_IN_JOB(sbi_gpu_range(&job, from, least, greatest));
}

static sb_status fast_matmul(const sbi_exec *exec, const sbi_matmul_args *args) {
    RETURN_IN_JOB(sbi_gpu_fast_matmul(&job, args));
}

#define ON_VIEWS(X) X(copy) X(fixed_decode)
#define DEFINE_ON_VIEWS(name)                                                                      \
    static sb_status run_##name(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {  \
        RETURN_IN_JOB(sbi_gpu_##name(&job, to, from));                                             \
    }
ON_VIEWS(DEFINE_ON_VIEWS)

#define DEFINE_ON_ARGS(name)                                                                       \
    static sb_status run_##name(const sbi_exec *exec, const sbi_##name##_args *args) {             \
        RETURN_IN_JOB(sbi_gpu_##name(&job, args));                                                 \
    }
SBI_PRIMITIVES(DEFINE_ON_ARGS)

#define ENTRY(name) .name = run_##name,

const sbi_backend sbi_gpu_backend = {.allocate = allocate,
                                     .free = sbi_buffer_free,
                                     .trim = trim,
                                     .synchronise = synchronise,
                                     .read = read_view,
                                     .write = write_view,
                                     .range = range,
                                     .pack_width = sbi_gpu_pack_width,
                                     .host_matmul = sbi_gpu_host_matmul,
                                     .fast_matmul = fast_matmul,
                                     ON_VIEWS(ENTRY) SBI_PRIMITIVES(ENTRY)};
