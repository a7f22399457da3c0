#include "formats/list.h"

#include <stddef.h>

const char *sbi_format_name(int index) {
    static const char *const names[] = {"npy", "csv", "manifest", "safetensors"};
    return index >= 0 && index < (SBI_HAVE_FORMATS ? 4 : 2) ? names[index] : NULL;
}
