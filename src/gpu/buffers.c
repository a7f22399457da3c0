#include "gpu/buffers.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/lock.h"
#include "base/memory.h"

enum {
    MOST_RETURNED = 64,
    MOST_RETURNED_BYTES = 512 << 20
};

/* 512 bytes, and then four sizes to each doubling. */
static uint64_t bytes_of(int size_class) {
    return (uint64_t)(4 + size_class % 4) << (7 + size_class / 4);
}

static sbi_buffer *take_idle(sbi_gpu *gpu, int size_class) {
    sbi_lock_take(SBI_LOCK_STORAGE);
    sbi_buffer *buffer = gpu->idle[size_class];
    gpu->idle[size_class] = buffer ? buffer->next : NULL;
    sbi_lock_drop(SBI_LOCK_STORAGE);
    return buffer;
}

static void push(sbi_buffer **list, sbi_buffer *buffer) {
    sbi_lock_take(SBI_LOCK_STORAGE);
    buffer->next = *list;
    *list = buffer;
    sbi_lock_drop(SBI_LOCK_STORAGE);
}

/* All the returned buffers if there are enough to be worth a wait, or if `any` will do. */
static sbi_buffer *take_returned(sbi_gpu *gpu, bool any) {
    sbi_lock_take(SBI_LOCK_STORAGE);
    uint64_t count = 0, bytes = 0;
    for (const sbi_buffer *buffer = gpu->returned; buffer; buffer = buffer->next) {
        count++;
        bytes += bytes_of(buffer->size_class);
    }
    const bool taken = any || count >= MOST_RETURNED || bytes >= MOST_RETURNED_BYTES;
    sbi_buffer *list = taken ? gpu->returned : NULL;
    gpu->returned = taken ? NULL : gpu->returned;
    sbi_lock_drop(SBI_LOCK_STORAGE);
    return list;
}

static void reclaim(sbi_gpu *gpu, bool any) {
    sbi_buffer *buffer = take_returned(gpu, any);
    const bool is_quiet = buffer && gpu->driver->synchronise(gpu->handle) == SB_OK;
    for (sbi_buffer *next; buffer; buffer = next) {
        next = buffer->next;
        buffer->lent = !is_quiet;
        sbi_buffer_free(buffer);
    }
}

void sbi_buffers_trim(sbi_gpu *gpu) {
    reclaim(gpu, true);
    for (int size_class = 0; size_class < (int)SBI_COUNT(gpu->idle); size_class++) {
        for (sbi_buffer *buffer; (buffer = take_idle(gpu, size_class)); sbi_free(buffer)) {
            gpu->driver->free(gpu->handle, buffer->memory);
        }
    }
}

sb_status sbi_buffer_allocate(sbi_gpu *gpu, uint64_t bytes, sbi_buffer **out) {
    if (bytes >> 60) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of device memory: %" PRIu64 " bytes are too many",
                        bytes);
    }
    int size_class = bytes <= 512 ? 0 : 4 * (54 - __builtin_clzll(bytes));
    while (bytes_of(size_class) < bytes) {
        size_class++;
    }
    if ((*out = take_idle(gpu, size_class))) {
        return SB_OK;
    }
    reclaim(gpu, false);
    if ((*out = take_idle(gpu, size_class))) {
        return SB_OK;
    }
    sbi_buffer *buffer = sbi_alloc(sizeof *buffer);
    if (!buffer) {
        return SB_ERROR_MEMORY;
    }
    *buffer = (sbi_buffer){.gpu = gpu, .size_class = size_class};
    sb_status status = gpu->driver->allocate(gpu->handle, bytes_of(size_class), &buffer->memory);
    if (status == SB_ERROR_MEMORY) {
        sbi_buffers_trim(gpu);
        status = gpu->driver->allocate(gpu->handle, bytes_of(size_class), &buffer->memory);
    }
    if (status != SB_OK) {
        sbi_free(buffer);
        return SBI_FAIL(status, "%s, asking for %" PRIu64 " bytes", sb_last_error(), bytes);
    }
    *out = buffer;
    return SB_OK;
}

sbi_buffer *sbi_buffer_borrow(sbi_gpu *gpu, void *address) {
    sbi_buffer *buffer = sbi_alloc(sizeof *buffer);
    if (buffer) {
        *buffer = (sbi_buffer){.gpu = gpu, .memory = address, .size_class = -1};
    }
    return buffer;
}

void sbi_buffer_free(void *own) {
    sbi_buffer *buffer = own;
    if (buffer->size_class < 0) {
        sbi_free(buffer);
        return;
    }
    push(buffer->lent ? &buffer->gpu->returned : &buffer->gpu->idle[buffer->size_class], buffer);
}

uintptr_t sbi_buffer_address(const void *buffer) {
    return (uintptr_t)((const sbi_buffer *)buffer)->memory;
}
