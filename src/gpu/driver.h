/* A GPU driver: a thin table over one vendor's library, which it opens with dlopen. All logic lies
 * above it. Failures set the message, naming the vendor's call and its error; running out of memory
 * is SB_ERROR_MEMORY, and the rest are SB_ERROR_DEVICE. */
#ifndef SBI_GPU_DRIVER_H
#define SBI_GPU_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"

#define SBI_FACT_SIZE 160
#define SBI_MAX_BUFFERS 20

typedef struct sbi_gpu_facts {
    char hardware[SBI_FACT_SIZE];
    char architecture[SBI_FACT_SIZE]; /* sm_90, gfx942, or for OpenCL the vendor */
    char driver[SBI_FACT_SIZE], compiler[SBI_FACT_SIZE]; /* their versions */
    bool is_software;
} sbi_gpu_facts;

/* The kernel's arguments are `params`, then `first_group`, then the buffers, which may be NULL. */
typedef struct sbi_launch {
    void *kernel;
    int64_t first_group, groups;
    int threads;
    const void *params;
    size_t params_size;
    void *buffers[SBI_MAX_BUFFERS];
    int buffer_count;
} sbi_launch;

/* A `queue` is one from create_queue, the caller's own stream, or NULL for the device's default.
 * Calls from `allocate` on come between `enter` and `leave`, from one thread at a time. What is
 * opened, loaded or created lasts as long as the process. */
typedef struct sbi_driver {
    const char *name;
    const char *flags; /* the contract's, for its compiler */
    bool has_streams;  /* it takes callers' streams, and its memory handles are addresses */

    /* Loads the library. This is called once, and first. */
    sb_status (*count)(int *devices);
    /* Needs no open device, and leaves `compiler` empty if that is missing. */
    sb_status (*describe)(int index, sbi_gpu_facts *facts);
    /* Refuses a device that admits to lacking something that the contract needs. */
    sb_status (*open)(int index, void **device);
    /* Make the device the thread's current one, and put back what was. */
    sb_status (*enter)(void *device);
    void (*leave)(void *device);

    sb_status (*allocate)(void *device, uint64_t bytes, void **memory);
    /* Queued work may still be using it. */
    void (*free)(void *device, void *memory);
    /* Host memory that the device can copy without waiting. */
    sb_status (*pin)(void *device, size_t bytes, void **host);
    /* Queued copies, with `host` in pinned memory. */
    sb_status (*upload)(void *device, void *queue, void *memory, uint64_t offset, const void *host,
                        size_t bytes);
    sb_status (*download)(void *device, void *queue, void *host, void *memory, uint64_t offset,
                          size_t bytes);

    /* With the contract's flags and then `flags`, which are separated by spaces. */
    sb_status (*compile)(void *device, const char *source, const char *flags, sbi_bytes *binary);
    sb_status (*load)(void *device, const void *binary, size_t bytes, const char *flags,
                      void **module);
    sb_status (*find)(void *device, void *module, const char *name, void **kernel);
    sb_status (*launch)(void *device, void *queue, const sbi_launch *launch);

    /* A queue that does not wait for the default one. */
    sb_status (*create_queue)(void *device, void **queue);
    /* Moves *event, which is created if NULL, to the end of what the queue has been given. */
    sb_status (*mark)(void *device, void *queue, void **event);
    /* Make the queue's later work, or the host, wait for the event. */
    sb_status (*follow)(void *device, void *queue, void *event);
    sb_status (*wait)(void *device, void *event);
    /* Waits for every queue, the callers' too. */
    sb_status (*synchronise)(void *device);
} sbi_driver;

extern const sbi_driver sbi_cuda_driver, sbi_hip_driver, sbi_opencl_driver;

#endif
