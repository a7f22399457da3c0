#include "gpu/job.h"

#include <assert.h>

#include "gpu/forks.h"
#include "gpu/programs.h"

/* HIP counts a launch's threads in 32 bits. */
#define MOST_GROUPS ((int64_t)1 << 23)
/* In CUDA and HIP, this one handle names a different stream on each thread. */
#define STREAM_PER_THREAD 2

static sb_status name_device(const sbi_gpu *gpu, sb_status status) {
    return status == SB_ERROR_DEVICE || status == SB_ERROR_MEMORY
               ? SBI_FAIL(status, "%s: %s", gpu->name, sb_last_error())
               : status;
}

sb_status sbi_job_begin(sbi_job *job, const sbi_exec *exec) {
    sbi_gpu *gpu = (sbi_gpu *)exec->device;
    SBI_TRY(sbi_gpu_check_process());
    pthread_mutex_lock(&gpu->lock);
    sb_status status = gpu->driver->enter(gpu->handle);
    if (status != SB_OK) {
        pthread_mutex_unlock(&gpu->lock);
        return name_device(gpu, status);
    }
    *job = (sbi_job){exec, gpu, gpu->tiles, sbi_fpmode_enter(), NULL};
    const bool same = exec->stream == gpu->stream && (uintptr_t)exec->stream != STREAM_PER_THREAD;
    if (!same && (status = gpu->driver->synchronise(gpu->handle)) != SB_OK) {
        return sbi_job_end(job, status);
    }
    gpu->stream = exec->stream;
    return SB_OK;
}

void sbi_job_rewind(sbi_job *job, const sbi_buffer *mark) {
    for (sbi_buffer *buffer; (buffer = job->temporaries) != mark;) {
        job->temporaries = buffer->next;
        sbi_buffer_free(buffer);
    }
}

sb_status sbi_job_end(sbi_job *job, sb_status status) {
    sbi_job_rewind(job, NULL);
    sbi_fpmode_leave(job->caller);
    job->gpu->driver->leave(job->gpu->handle);
    pthread_mutex_unlock(&job->gpu->lock);
    return name_device(job->gpu, status);
}

sb_status sbi_job_temporary(sbi_job *job, sbi_view *out, sb_dtype dtype, int ndim,
                            const int64_t *shape) {
    sbi_view view = {.dtype = dtype, .ndim = ndim};
    uint64_t bytes = sb_dtype_size(dtype);
    for (int axis = 0; axis < ndim; axis++) {
        view.shape[axis] = shape[axis];
        if (__builtin_mul_overflow(bytes, (uint64_t)shape[axis], &bytes)) {
            bytes = UINT64_MAX;
        }
    }
    sbi_buffer *buffer;
    SBI_TRY(sbi_buffer_allocate(job->gpu, bytes, &buffer));
    buffer->next = job->temporaries;
    view.memory = job->temporaries = buffer;
    sbi_view_set_c_order(&view);
    *out = view;
    return SB_OK;
}

sb_status sbi_job_launch(sbi_job *job, const char *kernel, int64_t groups, int threads,
                         const void *params, size_t params_size, void *const *buffers,
                         int buffer_count) {
    assert(buffer_count <= SBI_MAX_BUFFERS && params_size + 8 * (size_t)(1 + buffer_count) <= 1024);
    sbi_launch launch = {.threads = threads,
                         .params = params,
                         .params_size = params_size,
                         .buffer_count = buffer_count};
    for (int i = 0; i < buffer_count; i++) {
        const sbi_buffer *buffer = buffers[i];
        assert(!buffer || buffer->gpu == job->gpu);
        launch.buffers[i] = buffer ? buffer->memory : NULL;
    }
    for (; launch.first_group < groups; launch.first_group += launch.groups) {
        launch.groups = sbi_min(MOST_GROUPS, groups - launch.first_group);
        SBI_TRY(sbi_exec_check(job->exec));
        SBI_TRY(sbi_programs_find(job->gpu, kernel, &launch.kernel));
        const sb_status status =
            job->gpu->driver->launch(job->gpu->handle, job->exec->stream, &launch);
        if (status != SB_OK) {
            return SBI_FAIL(status, "%s, launching %s", sb_last_error(), kernel);
        }
    }
    return SB_OK;
}
