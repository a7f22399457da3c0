#include "gpu/programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "gpu/cache.h"

/* A kernel's name comes first in it. */
static int by_name(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Counts the kernels, and describes them if there is somewhere to. */
static size_t list_kernels(sbi_kernel *kernels) {
    static const char start[] = "\nKERNEL(";
    size_t count = 0;
    for (const sbi_source *source = sbi_sources; source->path; source++) {
        const char *at = sbi_source_is_program(source) ? (const char *)source->text : "";
        for (; (at = strstr(at, start)); count++) {
            at += strlen(start);
            if (kernels) {
                kernels[count] = (sbi_kernel){.program = source};
                snprintf(kernels[count].name, sizeof kernels->name, "%.*s", (int)strcspn(at, ","),
                         at);
            }
        }
    }
    return count;
}

sb_status sbi_programs_create(sbi_programs **out) {
    const size_t count = list_kernels(NULL);
    sbi_programs *programs = *out = sbi_alloc(sizeof *programs + count * sizeof(sbi_kernel));
    if (!programs) {
        return SB_ERROR_MEMORY;
    }
    *programs = (sbi_programs){count, (sbi_kernel *)(programs + 1)};
    list_kernels(programs->kernels);
    qsort(programs->kernels, count, sizeof(sbi_kernel), by_name);
    return SB_OK;
}

/* A cached binary that the driver rejects is compiled again. */
static sb_status build(const sbi_gpu *gpu, const sbi_source *program, sbi_bytes *source,
                       sbi_bytes *binary, void **module) {
    const sbi_driver *driver = gpu->driver;
    const char *flags = sbi_kernel_flags();
    SBI_TRY(sbi_source_expand(program, gpu->tiles, source));
    if (sbi_cache_read(gpu, source->data, binary) &&
        driver->load(gpu->handle, binary->data, binary->size, flags, module) == SB_OK) {
        return SB_OK;
    }
    binary->size = 0;
    SBI_TRY(driver->compile(gpu->handle, source->data, flags, binary));
    SBI_TRY(driver->load(gpu->handle, binary->data, binary->size, flags, module));
    sbi_cache_write(gpu, source->data, binary->data, binary->size);
    return SB_OK;
}

static sb_status load_program(const sbi_gpu *gpu, const sbi_source *program) {
    sbi_bytes source = {0}, binary = {0};
    void *module;
    const sb_status status = build(gpu, program, &source, &binary, &module);
    sbi_bytes_free(&source);
    sbi_bytes_free(&binary);
    if (status != SB_OK) {
        return SBI_FAIL(status, "%s could not be built: %s", program->path, sb_last_error());
    }
    for (size_t i = 0; i < gpu->programs->count; i++) {
        if (gpu->programs->kernels[i].program == program) {
            gpu->programs->kernels[i].module = module;
        }
    }
    return SB_OK;
}

sb_status sbi_programs_find(sbi_gpu *gpu, const char *name, void **handle) {
    sbi_kernel *kernel =
        bsearch(name, gpu->programs->kernels, gpu->programs->count, sizeof *kernel, by_name);
    if (!kernel) {
        return SBI_FAIL(SB_ERROR_DEVICE, "there is no kernel named %s", name);
    }
    if (!kernel->module) {
        SBI_TRY(load_program(gpu, kernel->program));
    }
    if (!kernel->handle) {
        SBI_TRY(gpu->driver->find(gpu->handle, kernel->module, name, handle));
        kernel->handle = *handle;
    }
    *handle = kernel->handle;
    return SB_OK;
}
