#include "gpu/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "gpu/backend.h"
#include "gpu/buffers.h"
#include "gpu/forks.h"
#include "gpu/programs.h"

enum {
    MOST_GPUS = 16
};

typedef struct vendor {
    const sbi_driver *driver;
    bool asked;
    int count;
    char complaint[SBI_MESSAGE_SIZE];
    sbi_gpu *gpus;
} vendor;

static vendor vendors[] = {{&sbi_cuda_driver}, {&sbi_hip_driver}, {&sbi_opencl_driver}};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static sb_status list_gpus(vendor *v) {
    int count;
    SBI_TRY(v->driver->count(&count));
    if (count > 0 && !(v->gpus = calloc(MOST_GPUS, sizeof *v->gpus))) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of memory while listing devices");
    }
    for (; v->count < sbi_min(count, MOST_GPUS); v->count++) {
        sbi_gpu *gpu = &v->gpus[v->count];
        SBI_TRY(v->driver->describe(v->count, &gpu->facts));
        snprintf(gpu->name, sizeof gpu->name, "%s:%d", v->driver->name, v->count);
        gpu->driver = v->driver;
        gpu->index = v->count;
        gpu->device = (sbi_device){.name = gpu->name,
                                   .hardware = gpu->facts.hardware,
                                   .backend = &sbi_gpu_backend,
                                   .is_software = gpu->facts.is_software,
                                   .address = v->driver->has_streams ? sbi_buffer_address : NULL};
        pthread_mutex_init(&gpu->lock, NULL);
    }
    return SB_OK;
}

static const vendor *ask(vendor *v) {
    sbi_gpu_watch_forks();
    if (sbi_gpu_is_inherited()) { /* the lock's holder may not have come along */
        return v;
    }
    pthread_mutex_lock(&lock);
    if (!v->asked && list_gpus(v) != SB_OK) {
        snprintf(v->complaint, sizeof v->complaint, "%s", sb_last_error());
    }
    v->asked = true;
    pthread_mutex_unlock(&lock);
    return v;
}

sbi_gpu *sbi_gpu_at(int index) {
    for (size_t i = 0; i < SBI_COUNT(vendors) && index >= 0; index -= vendors[i++].count) {
        if (index < ask(&vendors[i])->count) {
            return &vendors[i].gpus[index];
        }
    }
    return NULL;
}

/* The N of ":N", 0 for "", or -1. */
static int parse_number(const char *text) {
    const size_t digits = *text == ':' ? strspn(text + 1, "0123456789") : 0;
    return !*text                                          ? 0
           : digits > 0 && digits < 6 && !text[1 + digits] ? (int)strtol(text + 1, NULL, 10)
                                                           : -1;
}

sb_status sbi_gpu_find(const char *name, sbi_gpu **out) {
    for (vendor *v = vendors; v < vendors + SBI_COUNT(vendors); v++) {
        const size_t length = strlen(v->driver->name);
        const int index =
            strncmp(name, v->driver->name, length) == 0 ? parse_number(name + length) : -1;
        if (index < 0) {
            continue;
        }
        SBI_TRY(sbi_gpu_check_process());
        if (index < ask(v)->count) {
            *out = &v->gpus[index];
            return SB_OK;
        }
        return *v->complaint ? SBI_FAIL(SB_ERROR_UNSUPPORTED,
                                        "device '%s' is not available: %.900s", name, v->complaint)
                             : SBI_FAIL(SB_ERROR_UNSUPPORTED,
                                        "device '%s' is not available: the driver has %d device%s",
                                        name, v->count, v->count == 1 ? "" : "s");
    }
    return SBI_FAIL(
        SB_ERROR_UNSUPPORTED,
        "device '%.64s' is not available; a device is cpu, cuda[:N], hip[:N] or opencl[:N]", name);
}

static sb_status open_locked(sbi_gpu *gpu) {
    void *handle;
    SBI_TRY(sbi_tiles_choose(&gpu->facts, &gpu->tiles));
    SBI_TRY(gpu->driver->open(gpu->index, &handle));
    SBI_TRY(sbi_programs_create(&gpu->programs));
    gpu->handle = handle;
    return SB_OK;
}

sb_status sbi_gpu_open(sbi_gpu *gpu) {
    SBI_TRY(sbi_gpu_check_process());
    pthread_mutex_lock(&gpu->lock);
    const sb_status status = gpu->handle ? SB_OK : open_locked(gpu);
    pthread_mutex_unlock(&gpu->lock);
    return status == SB_OK ? SB_OK
                           : SBI_FAIL(status, "device '%s' (%s) could not be opened: %s", gpu->name,
                                      gpu->facts.hardware, sb_last_error());
}
