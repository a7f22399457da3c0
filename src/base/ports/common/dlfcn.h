/* No library is opened at run time, so there are no GPUs. */
#ifndef SBI_PORTS_DLFCN_H
#define SBI_PORTS_DLFCN_H

#include <stddef.h>

enum {
    RTLD_NOW,
    RTLD_LOCAL,
    RTLD_NOLOAD
};

typedef struct Dl_info {
    const char *dli_fname;
} Dl_info;

static inline void *dlopen(const char *file, int mode) {
    (void)file, (void)mode;
    return NULL;
}

static inline void *dlsym(void *library, const char *name) {
    (void)library, (void)name;
    return NULL;
}

static inline int dladdr(const void *address, Dl_info *library) {
    (void)address, (void)library;
    return 0;
}

#endif
