#include "gpu/drivers/twins.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/library.h"

#define CONSTANT(name, cuda, hip, value) name = (value),
enum {
    SBI_TWIN_CONSTANTS(CONSTANT)
};

/* A loaded binary. It is kept, since a driver that loads kernels lazily may read it again. */
typedef struct sbi_image {
    struct sbi_image *next;
    _Alignas(max_align_t) char data[];
} sbi_image;

sb_status sbi_twins_check(const sbi_twins *twins, const char *call, int error) {
    if (error == 0) {
        return SB_OK;
    }
    const char *name = twins->error_name(error);
    const bool is_memory = error == SBI_OUT_OF_MEMORY;
    return SBI_FAIL(is_memory ? SB_ERROR_MEMORY : SB_ERROR_DEVICE, "%s%s gave error %d (%s)",
                    is_memory ? "out of device memory: " : "", call, error,
                    name ? name : "unknown");
}

static const sbi_twins *twins_of(const void *device) {
    return ((const sbi_twin_device *)device)->twins;
}

#define CALL_ON(twins, field, ...)                                                                 \
    sbi_twins_check(twins, (twins)->field.name, (twins)->field.call(__VA_ARGS__))
#define CALL(field, ...) CALL_ON(twins_of(device), field, __VA_ARGS__)

sb_status sbi_twins_count(sbi_twins *twins, const char *const *files, int *devices) {
    *devices = 0;
    if (sizeof(void *) != 8) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "it needs a 64-bit process");
    }
    const bool is_hip = twins->is_hip;
    const sbi_symbol symbols[] = {SBI_TWIN_API(SBI_TWIN_SYMBOL){NULL, NULL}};
    SBI_TRY(sbi_library_open(files, symbols));
    const int error = twins->init.call(0);
    if (error == SBI_NO_DEVICE) {
        return SB_OK;
    }
    SBI_TRY(sbi_twins_check(twins, twins->init.name, error));
    SBI_TRY(CALL_ON(twins, version, &twins->version_number));
    int found;
    SBI_TRY(CALL_ON(twins, count, &found));
    *devices = found < SBI_TWIN_DEVICES ? found : SBI_TWIN_DEVICES;
    return SB_OK;
}

sb_status sbi_twins_describe(sbi_twins *twins, int index, sbi_gpu_facts *facts) {
    sbi_twin_device *device = &twins->devices[index];
    device->twins = twins;
    *facts = (sbi_gpu_facts){0};
    SBI_TRY(CALL(device, &device->id, index));
    return CALL(device_name, facts->hardware, SBI_FACT_SIZE - 1, device->id);
}

void sbi_twins_note_compiler(sbi_twin_device *device, sb_status status, sbi_gpu_facts *facts) {
    snprintf(facts->compiler, SBI_FACT_SIZE, "%s", status == SB_OK ? device->compiler.version : "");
    snprintf(device->no_compiler, SBI_MESSAGE_SIZE, "%s", status == SB_OK ? "" : sb_last_error());
}

sb_status sbi_twins_open(sbi_twins *twins, int index, void **device) {
    const char *complaint = twins->devices[index].no_compiler;
    *device = &twins->devices[index];
    return *complaint ? SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s", complaint) : SB_OK;
}

sb_status sbi_twins_allocate(void *device, uint64_t bytes, void **memory) {
    return CALL(allocate, memory, (size_t)bytes);
}

/* CUDA does not promise that freeing waits for the work that is using the memory. */
void sbi_twins_free(void *device, void *memory) {
    twins_of(device)->synchronise.call();
    twins_of(device)->release.call(memory);
}

sb_status sbi_twins_pin(void *device, size_t bytes, void **host) {
    return CALL(pin, host, bytes, 0);
}

sb_status sbi_twins_upload(void *device, void *queue, void *memory, uint64_t offset,
                           const void *host, size_t bytes) {
    return CALL(upload, (char *)memory + offset, host, bytes, queue);
}

sb_status sbi_twins_download(void *device, void *queue, void *host, void *memory, uint64_t offset,
                             size_t bytes) {
    return CALL(download, host, (char *)memory + offset, bytes, queue);
}

sb_status sbi_twins_compile(void *device, const char *source, const char *flags,
                            sbi_bytes *binary) {
    return sbi_compiler_run(&((sbi_twin_device *)device)->compiler, source, flags, binary);
}

sb_status sbi_twins_load(void *device, const void *binary, size_t bytes, const char *flags,
                         void **module) {
    (void)flags;
    sbi_image *image = malloc(sizeof *image + bytes);
    if (!image) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of memory: could not allocate %zu bytes", bytes);
    }
    memcpy(image->data, binary, bytes);
    const sb_status status = CALL(load, module, image->data);
    if (status != SB_OK) {
        free(image);
        return status;
    }
    sbi_twin_device *own = device;
    image->next = own->images;
    own->images = image;
    return SB_OK;
}

sb_status sbi_twins_find(void *device, void *module, const char *name, void **kernel) {
    return CALL(find, kernel, module, name);
}

sb_status sbi_twins_launch(void *device, void *queue, const sbi_launch *launch) {
    void *arguments[2 + SBI_MAX_BUFFERS] = {(void *)launch->params, (void *)&launch->first_group};
    for (int i = 0; i < launch->buffer_count; i++) {
        arguments[2 + i] = (void *)&launch->buffers[i];
    }
    return CALL(launch, launch->kernel, (unsigned)launch->groups, 1, 1, (unsigned)launch->threads,
                1, 1, 0, queue, arguments, NULL);
}

sb_status sbi_twins_create_queue(void *device, void **queue) {
    void *fresh;
    SBI_TRY(CALL(create_stream, &fresh, SBI_NON_BLOCKING));
    *queue = fresh;
    return SB_OK;
}

sb_status sbi_twins_mark(void *device, void *queue, void **event) {
    if (!*event) {
        void *fresh;
        SBI_TRY(CALL(create_event, &fresh, SBI_DISABLE_TIMING));
        *event = fresh;
    }
    return CALL(record, *event, queue);
}

sb_status sbi_twins_follow(void *device, void *queue, void *event) {
    return CALL(follow, queue, event, 0);
}

sb_status sbi_twins_wait(void *device, void *event) {
    return CALL(wait, event);
}

sb_status sbi_twins_synchronise(void *device) {
    const sbi_twins *twins = twins_of(device);
    return sbi_twins_check(twins, twins->synchronise.name, twins->synchronise.call());
}
