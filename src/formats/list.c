#include "formats/list.h"

#include <stddef.h>

#include "base/error.h"
#include "base/integer.h"

const char *sbi_format_name(int index) {
    static const char *const names[] = {"npy",       "csv",  "manifest", "safetensors",
                                        "tokenizer", "onnx", "receipt"};
    const int count = SBI_HAVE_FORMATS ? (int)(SBI_COUNT(names)) : 2;
    return index >= 0 && index < count ? names[index] : NULL;
}

sb_status sbi_format_missing(const char *what) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                    "%s need libraries that this build lacks: install libjansson-dev libpcre2-dev "
                    "libutf8proc-dev libprotobuf-c-dev protobuf-c-compiler (Debian's names), and "
                    "rebuild samebits",
                    what);
}
