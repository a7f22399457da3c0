/* All that the CUDA and HIP drivers share: memory, modules, launches, streams and events. */
#ifndef SBI_GPU_DRIVERS_TWINS_H
#define SBI_GPU_DRIVERS_TWINS_H

#include "base/error.h"
#include "gpu/drivers/compiler.h"

#define SBI_TWIN_DEVICES 16

typedef struct sbi_twin_device {
    const struct sbi_twins *twins;
    int id;
    void *context; /* CUDA's */
    int previous;  /* HIP's current device before `enter` */
    sbi_compiler compiler;
    char no_compiler[SBI_MESSAGE_SIZE]; /* why, or empty if there is one */
    struct sbi_image *images;
} sbi_twin_device;

/* One vendor. Its driver sets the first two. */
typedef struct sbi_twins {
    bool is_hip;
    const char *(*error_name)(int error); /* called once for each failure; may give NULL */
    SBI_TWIN_API(SBI_TWIN_FIELD)
    int version_number;
    sbi_twin_device devices[SBI_TWIN_DEVICES];
} sbi_twins;

sb_status sbi_twins_check(const sbi_twins *twins, const char *call, int error);

sb_status sbi_twins_count(sbi_twins *twins, const char *const *files, int *devices);
/* Starts devices[index], and gives its hardware's name. */
sb_status sbi_twins_describe(sbi_twins *twins, int index, sbi_gpu_facts *facts);
/* Records how looking for its compiler ended. */
void sbi_twins_note_compiler(sbi_twin_device *device, sb_status status, sbi_gpu_facts *facts);
/* Refuses a device without a compiler. */
sb_status sbi_twins_open(sbi_twins *twins, int index, void **device);

/* The rest of sbi_driver, for an sbi_twin_device. */
sb_status sbi_twins_allocate(void *device, uint64_t bytes, void **memory);
void sbi_twins_free(void *device, void *memory);
sb_status sbi_twins_pin(void *device, size_t bytes, void **host);
sb_status sbi_twins_upload(void *device, void *queue, void *memory, uint64_t offset,
                           const void *host, size_t bytes);
sb_status sbi_twins_download(void *device, void *queue, void *host, void *memory, uint64_t offset,
                             size_t bytes);
sb_status sbi_twins_compile(void *device, const char *source, const char *flags, sbi_bytes *binary);
sb_status sbi_twins_load(void *device, const void *binary, size_t bytes, const char *flags,
                         void **module);
sb_status sbi_twins_find(void *device, void *module, const char *name, void **kernel);
sb_status sbi_twins_launch(void *device, void *queue, const sbi_launch *launch);
sb_status sbi_twins_create_queue(void *device, void **queue);
sb_status sbi_twins_mark(void *device, void *queue, void **event);
sb_status sbi_twins_follow(void *device, void *queue, void *event);
sb_status sbi_twins_wait(void *device, void *event);
sb_status sbi_twins_synchronise(void *device);

#define SBI_TWINS_ENTRIES                                                                          \
    .has_streams = true, .allocate = sbi_twins_allocate, .free = sbi_twins_free,                   \
    .pin = sbi_twins_pin, .upload = sbi_twins_upload, .download = sbi_twins_download,              \
    .compile = sbi_twins_compile, .load = sbi_twins_load, .find = sbi_twins_find,                  \
    .launch = sbi_twins_launch, .create_queue = sbi_twins_create_queue, .mark = sbi_twins_mark,    \
    .follow = sbi_twins_follow, .wait = sbi_twins_wait, .synchronise = sbi_twins_synchronise

#endif
