/* A GPU as a device. */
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

#endif
