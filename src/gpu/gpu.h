/* A GPU as a device. Listing one loads its driver's library; opening it starts a context. Only
 * verify/devices.c opens one for callers, since it must be attested first. */
#ifndef SBI_GPU_GPU_H
#define SBI_GPU_GPU_H

#include <pthread.h>

#include "base/backend.h"
#include "gpu/driver.h"
#include "gpu/tiles.h"

#define SBI_VERDICT_SIZE 160

typedef struct sbi_gpu {
    sbi_device device; /* first, so that a call's device is its GPU */
    char name[24];
    const sbi_driver *driver;
    int index;
    sbi_gpu_facts facts;
    char verdict[SBI_VERDICT_SIZE]; /* empty until verify/attest.c has one */

    /* Once it is open. All after the lock is guarded by it. */
    void *handle;
    const sbi_tiles *tiles;
    pthread_mutex_t lock;
    void *stream; /* that of the last call */
    struct sbi_programs *programs;
    struct sbi_staging *staging;
    struct sbi_buffer *idle[256]; /* pooled memory, by size class; under SBI_LOCK_STORAGE */
    struct sbi_buffer *returned;  /* lent memory that other streams may still be using; likewise */
} sbi_gpu;

extern const sbi_backend sbi_gpu_backend;

/* CUDA's, then HIP's, then OpenCL's; NULL past the last. */
sbi_gpu *sbi_gpu_at(int index);

/* For a name such as "cuda" or "opencl:1". It loads only that driver, and if there is no such
 * device it says why. */
sb_status sbi_gpu_find(const char *name, sbi_gpu **out);

/* Does nothing if it is open. The caller holds no other GPU's lock. */
sb_status sbi_gpu_open(sbi_gpu *gpu);

/* Fails in the child of a process that had loaded a driver: no vendor supports that. */
sb_status sbi_gpu_check_process(void);
bool sbi_gpu_is_inherited(void);

#endif
