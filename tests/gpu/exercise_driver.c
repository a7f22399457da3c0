/* `exercise_driver cuda|hip` calls every entry of a driver, on each device. A step that fails
 * prints its status and message and is tried once more, so a failure must leave the driver usable.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/driver.h"

static const sbi_driver *driver;

static bool succeeds(sb_status status) {
    if (status != SB_OK) {
        const char *kind = status == SB_ERROR_MEMORY   ? "memory"
                           : status == SB_ERROR_DEVICE ? "device"
                                                       : "other";
        printf("error %s: %s\n", kind, sb_last_error());
    }
    return status == SB_OK;
}

#define STEP(entry, ...)                                                                           \
    if (!succeeds(driver->entry(__VA_ARGS__)) && !succeeds(driver->entry(__VA_ARGS__))) {          \
        exit(0);                                                                                   \
    }

static void *build_kernel(void *device) {
    static sbi_bytes binary;
    void *module, *kernel;
    const sb_status status = driver->compile(device, "a mistake", "", &binary);
    assert(status == SB_ERROR_DEVICE);
    printf("refused %s\n", sb_last_error());
    STEP(compile, device, "extern \"C\" __global__ void add_groups() {}", " -DA  -DB", &binary)
    STEP(load, device, binary.data, binary.size, "", &module)
    sbi_bytes_free(&binary);
    STEP(find, device, module, "add_groups", &kernel)
    return kernel;
}

static void use(void *device) {
    void *kernel = build_kernel(device), *memory, *pinned, *queue, *event = NULL;
    STEP(allocate, device, 12, &memory)
    STEP(pin, device, 16, &pinned)
    STEP(create_queue, device, &queue)
    int32_t *host = pinned;
    host[0] = 1000;
    host[1] = 77;
    STEP(upload, device, queue, memory, 0, host, 4)
    STEP(upload, device, queue, memory, 8, host + 1, 4)
    STEP(mark, device, queue, &event)
    STEP(follow, device, NULL, event)
    const int32_t factor = 7;
    const sbi_launch launch = {kernel, 10, 3, 256, &factor, sizeof factor, {memory, NULL}, 2};
    STEP(launch, device, NULL, &launch)
    STEP(synchronise, device)
    STEP(launch, device, queue, &launch)
    STEP(download, device, queue, host + 2, memory, 0, 4)
    STEP(download, device, queue, host + 3, memory, 8, 4)
    const void *first = event;
    STEP(mark, device, queue, &event)
    STEP(wait, device, event)
    assert(event == first && host[2] == 1000 + 2 * 7 * (10 + 11 + 12) && host[3] == 77);
    driver->free(device, memory);
}

int main(int argc, char **argv) {
    driver = argc > 1 && strcmp(argv[1], "hip") == 0 ? &sbi_hip_driver : &sbi_cuda_driver;
    int count;
    STEP(count, &count)
    for (int index = count - 1; index >= 0; index--) {
        sbi_gpu_facts facts;
        void *device;
        STEP(describe, index, &facts)
        printf("facts %s|%s|%s|%s\n", facts.hardware, facts.architecture, facts.driver,
               facts.compiler);
        const bool at_once = succeeds(driver->open(index, &device));
        if (at_once || succeeds(driver->open(index, &device))) {
            STEP(enter, device)
            use(device);
            driver->leave(device);
        }
    }
    printf("done %d\n", count);
    return 0;
}
