#include "gpu/drivers/library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"

sb_status sbi_library_open(const char *const *files, const sbi_symbol *symbols) {
    void *library = NULL;
    const char *const *file = files;
    while (*file && !(library = dlopen(*file, RTLD_NOW | RTLD_LOCAL))) {
        file++;
    }
    if (!library) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s could not be loaded: is it installed?", files[0]);
    }
    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);
        if (!address) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s has no %s: it is too old", *file, symbols->name);
        }
        memcpy(symbols->pointer, &address, sizeof address);
    }
    return SB_OK;
}
