#include "gpu/staging.h"

#include <string.h>

#include "base/memory.h"

enum { SLOTS = 4, SLOT_BYTES = 2 << 20 };

typedef struct slot {
    void *host;
    void *event; /* after the last copy that used it */
} slot;

typedef struct sbi_staging {
    slot slots[SLOTS];
    unsigned turn;
} sbi_staging;

/* The next slot, once the device has finished with it. */
static sb_status take_slot(sbi_job *job, slot **out) {
    sbi_gpu *gpu = job->gpu;
    SBI_TRY(sbi_exec_check(job->exec));
    if (!gpu->staging) {
        if (!(gpu->staging = sbi_alloc(sizeof *gpu->staging))) {
            return SB_ERROR_MEMORY;
        }
        *gpu->staging = (sbi_staging){0};
    }
    slot *s = *out = &gpu->staging->slots[gpu->staging->turn++ % SLOTS];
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

sb_status sbi_staging_upload(sbi_job *job, void *queue, const sbi_buffer *to, uint64_t offset, const void *host, uint64_t bytes) {
    const sbi_gpu *gpu = job->gpu;
    for (uint64_t done = 0; done < bytes; done += SLOT_BYTES) {
        slot *s;
        SBI_TRY(take_slot(job, &s));
        memcpy(s->host, (const char *)host + done, piece_at(done, bytes));
        SBI_TRY(gpu->driver->upload(gpu->handle, queue, to->memory, offset + done, s->host, piece_at(done, bytes)));
        SBI_TRY(gpu->driver->mark(gpu->handle, queue, &s->event));
    }
    return SB_OK;
}

sb_status sbi_staging_download(sbi_job *job, void *queue, void *host, const sbi_buffer *from, uint64_t offset, uint64_t bytes) {
    const sbi_gpu *gpu = job->gpu;
    slot *pending[SLOTS] = {NULL};
    for (uint64_t asked = 0, done = 0; done < bytes; done += SLOT_BYTES) {
        for (; asked < bytes && asked - done < (uint64_t)SLOTS * SLOT_BYTES; asked += SLOT_BYTES) {
            slot **s = &pending[asked / SLOT_BYTES % SLOTS];
            SBI_TRY(take_slot(job, s));
            SBI_TRY(gpu->driver->download(gpu->handle, queue, (*s)->host, from->memory, offset + asked, piece_at(asked, bytes)));
            SBI_TRY(gpu->driver->mark(gpu->handle, queue, &(*s)->event));
        }
        const slot *s = pending[done / SLOT_BYTES % SLOTS];
        SBI_TRY(gpu->driver->wait(gpu->handle, s->event));
        memcpy((char *)host + done, s->host, piece_at(done, bytes));
    }
    return SB_OK;
}
