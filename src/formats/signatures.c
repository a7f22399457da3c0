#include "formats/signatures.h"

#include <string.h>

#include "base/error.h"
#include "base/integer.h"

sb_status sbi_refuse_known_file(const char *start, size_t size, const char *wanted) {
    static const struct {
        const char *magic, *what;
    } known[] = {
        {"PK\x03\x04", "a zip archive, such as .npz, .xlsx or what torch.save writes"},
        {"PK\x05\x06", "an empty zip archive"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"\x93NUMPY", "a .npy file"},
        {"GGUF\x03", "a GGUF file"},
        {"version https://git-lfs", "a Git LFS pointer: run `git lfs pull`"},
    };
    for (size_t i = 0; i < SBI_COUNT(known); i++) {
        const size_t length = strlen(known[i].magic);
        if (size >= length && memcmp(start, known[i].magic, length) == 0) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the file is not %s, but %s", wanted, known[i].what);
        }
    }
    return SB_OK;
}
