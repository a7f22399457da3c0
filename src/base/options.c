#include "base/options.h"

#include <string.h>

#include "base/error.h"

enum {
    LARGEST_STRUCT = 4096
};

static sb_status read_size(const void *theirs, size_t least, size_t *size) {
    memcpy(size, theirs, sizeof *size);
    if (*size < least || *size > LARGEST_STRUCT) {
        return SBI_FAIL(SB_ERROR_VALUE, "the struct's size field is %zu, but must be its sizeof",
                        *size);
    }
    return SB_OK;
}

static void copy_fields(void *to, const void *from, size_t size) {
    memcpy((char *)to + sizeof size, (const char *)from + sizeof size, size - sizeof size);
}

sb_status sbi_options_read(void *ours, size_t size, size_t least, const void *options) {
    if (!options) {
        return SB_OK;
    }
    size_t given;
    SBI_TRY(read_size(options, least, &given));
    for (size_t i = size; i < given; i++) {
        if (((const char *)options)[i] != 0) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                            "options sets a field that only a later version of samebits knows");
        }
    }
    copy_fields(ours, options, given < size ? given : size);
    return SB_OK;
}

sb_status sbi_options_write(void *result, size_t least, const void *ours, size_t size) {
    size_t room;
    SBI_TRY(read_size(result, least, &room));
    copy_fields(result, ours, room < size ? room : size);
    return SB_OK;
}
