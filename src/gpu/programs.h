/* A device's kernels, each compiled or taken from the cache when it is first needed. */
#ifndef SBI_GPU_PROGRAMS_H
#define SBI_GPU_PROGRAMS_H

#include "gpu/gpu.h"
#include "gpu/sources.h"

typedef struct sbi_kernel {
    char name[48];
    const sbi_source *program;
    void *module, *handle; /* the handle is NULL until the kernel is first launched */
} sbi_kernel;

/* Every KERNEL of every program, by name. */
typedef struct sbi_programs {
    size_t count;
    sbi_kernel *kernels;
} sbi_programs;

sb_status sbi_programs_create(sbi_programs **out);

/* The caller holds the GPU's lock, and has entered it. */
sb_status sbi_programs_find(sbi_gpu *gpu, const char *name, void **handle);

#endif
