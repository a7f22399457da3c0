#include "gpu/staging.h"

#include <string.h>

#include "base/memory.h"
#include "base/pool.h"

enum {
    SLOTS = 4,
    SLOT_BYTES = 2 << 20,
    TASK_BYTES = 128 << 10
};

#define RING_BYTES ((uint64_t)SLOTS * SLOT_BYTES)

typedef struct slot {
    void *host;
    void *event; /* after the last copy that used it */
} slot;

typedef struct sbi_staging {
    slot up[SLOTS], down[SLOTS];
    unsigned uploads;
    sbi_pipeline pipeline;
} sbi_staging;

static sb_status prepare(sbi_gpu *gpu) {
    if (!gpu->staging) {
        if (!(gpu->staging = sbi_alloc(sizeof *gpu->staging))) {
            return SB_ERROR_MEMORY;
        }
        *gpu->staging = (sbi_staging){0};
    }
    return SB_OK;
}

/* Waits until the device has finished with it. */
static sb_status take_slot(const sbi_job *job, slot *s) {
    const sbi_gpu *gpu = job->gpu;
    SBI_TRY(sbi_exec_check(job->exec));
    if (!s->host) {
        void *host;
        SBI_TRY(gpu->driver->pin(gpu->handle, SLOT_BYTES, &host));
        s->host = host;
    }
    return s->event ? gpu->driver->wait(gpu->handle, s->event) : SB_OK;
}

static size_t piece_at(uint64_t done, uint64_t bytes) {
    return bytes - done < SLOT_BYTES ? (size_t)(bytes - done) : SLOT_BYTES;
}

typedef struct host_copy {
    char *to;
    const char *from;
    int64_t bytes;
} host_copy;

static sb_status copy_share(const void *argument, int64_t index) {
    const host_copy *copy = argument;
    const int64_t start = index * TASK_BYTES;
    memcpy(copy->to + start, copy->from + start, (size_t)sbi_min(TASK_BYTES, copy->bytes - start));
    return SB_OK;
}

/* One core copies more slowly than the bus does. */
static sb_status copy_on_threads(const sbi_job *job, void *to, const void *from, size_t bytes) {
    const host_copy copy = {to, from, (int64_t)bytes};
    const int64_t tasks = sbi_ceil_div(copy.bytes, TASK_BYTES);
    return sbi_parallel_for((int)sbi_min(job->exec->threads, tasks), tasks, copy_share, &copy);
}

sb_status sbi_staging_upload(sbi_job *job, void *queue, const sbi_buffer *to, uint64_t offset,
                             const void *host, uint64_t bytes) {
    sbi_gpu *gpu = job->gpu;
    SBI_TRY(prepare(gpu));
    for (uint64_t done = 0; done < bytes; done += SLOT_BYTES) {
        slot *s = &gpu->staging->up[gpu->staging->uploads++ % SLOTS];
        SBI_TRY(take_slot(job, s));
        SBI_TRY(copy_on_threads(job, s->host, (const char *)host + done, piece_at(done, bytes)));
        SBI_TRY(gpu->driver->upload(gpu->handle, queue, to->memory, offset + done, s->host,
                                    piece_at(done, bytes)));
        SBI_TRY(gpu->driver->mark(gpu->handle, queue, &s->event));
    }
    return SB_OK;
}

static slot *download_slot(const sbi_gpu *gpu, uint64_t at) {
    return &gpu->staging->down[at / SLOT_BYTES % SLOTS];
}

/* Queues the piece that starts at byte `at`, if there is one. */
static sb_status request(const sbi_job *job, const sbi_download *d, uint64_t at) {
    if (at >= d->bytes) {
        return SB_OK;
    }
    const sbi_gpu *gpu = job->gpu;
    slot *s = download_slot(gpu, at);
    SBI_TRY(take_slot(job, s));
    SBI_TRY(gpu->driver->download(gpu->handle, d->queue, s->host, d->from->memory, d->offset + at,
                                  piece_at(at, d->bytes)));
    return gpu->driver->mark(gpu->handle, d->queue, &s->event);
}

sb_status sbi_download_start(sbi_job *job, const sbi_download *download) {
    SBI_TRY(prepare(job->gpu));
    for (uint64_t at = 0; at < RING_BYTES; at += SLOT_BYTES) {
        SBI_TRY(request(job, download, at));
    }
    return SB_OK;
}

sb_status sbi_download_finish(sbi_job *job, const sbi_download *download) {
    const sbi_gpu *gpu = job->gpu;
    for (uint64_t at = 0; at < download->bytes; at += SLOT_BYTES) {
        const slot *s = download_slot(gpu, at);
        SBI_TRY(gpu->driver->wait(gpu->handle, s->event));
        SBI_TRY(copy_on_threads(job, (char *)download->host + at, s->host,
                                piece_at(at, download->bytes)));
        SBI_TRY(request(job, download, at + RING_BYTES));
    }
    return SB_OK;
}

sb_status sbi_staging_download(sbi_job *job, void *queue, void *host, const sbi_buffer *from,
                               uint64_t offset, uint64_t bytes) {
    const sbi_download download = {queue, host, from, offset, bytes};
    SBI_TRY(sbi_download_start(job, &download));
    return sbi_download_finish(job, &download);
}

static sb_status create_once(const sbi_gpu *gpu, void **queue) {
    void *created = *queue;
    if (!created) {
        SBI_TRY(gpu->driver->create_queue(gpu->handle, &created));
    }
    *queue = created;
    return SB_OK;
}

sb_status sbi_staging_pipeline(sbi_job *job, sbi_pipeline **out) {
    SBI_TRY(prepare(job->gpu));
    sbi_pipeline *pipeline = *out = &job->gpu->staging->pipeline;
    SBI_TRY(create_once(job->gpu, &pipeline->up));
    return create_once(job->gpu, &pipeline->down);
}
