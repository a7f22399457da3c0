#include "gpu/drivers/library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"

static void *open_first(const char *const *files, int mode, const char **file) {
    void *library = NULL;
    for (; *files && !library; files++) {
        library = dlopen(*file = *files, RTLD_NOW | RTLD_LOCAL | mode);
    }
    return library;
}

sb_status sbi_library_open(const char *const *files, const sbi_symbol *symbols) {
    const char *file = NULL;
    void *library = open_first(files, RTLD_NOLOAD, &file);
    library = library ? library : open_first(files, 0, &file);
    if (!library) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s could not be loaded: is it installed?", files[0]);
    }
    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);
        if (!address) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s has no %s: it is too old", file,
                            symbols->name);
        }
        memcpy(symbols->pointer, &address, sizeof address);
    }
    return SB_OK;
}
