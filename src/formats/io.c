/* Choosing the format of a tensor's file. */
#include "samebits/io.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/integer.h"
#include "formats/csv.h"
#include "formats/npy.h"
#include "formats/text.h"

static bool starts_with(const sbi_bytes *bytes, const char *magic) {
    return bytes->size >= strlen(magic) && memcmp(bytes->data, magic, strlen(magic)) == 0;
}

/* Names the files that are most often taken for a .npy or CSV file. */
static sb_status refuse_others(const sbi_bytes *start) {
    static const struct {
        const char *magic, *what;
    } others[] = {
        {"PK\x03\x04", "a zip archive, such as .npz or .xlsx; save one array as .npy or CSV"},
        {"PK\x05\x06", "an empty zip archive"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the file that it stands for"},
    };
    for (size_t i = 0; i < SBI_COUNT(others); i++) {
        if (starts_with(start, others[i].magic)) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the file is %s", others[i].what);
        }
    }
    if (start->size == 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the file is empty");
    }
    if (start->size < SBI_NPY_MAGIC_SIZE && memcmp(start->data, SBI_NPY_MAGIC, start->size) == 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the file is cut off before its .npy header");
    }
    return sbi_text_is_likely(start)
               ? SB_OK
               : SBI_FAIL(SB_ERROR_FORMAT, "the file is neither .npy nor CSV in UTF-8 or UTF-16");
}

static sb_status load(sb_context *context, sb_tensor **out, sbi_input *input, sbi_bytes *bytes) {
    SBI_TRY(sbi_input_append(input, bytes, SBI_NPY_MAGIC_SIZE));
    if (starts_with(bytes, SBI_NPY_MAGIC)) {
        return sbi_npy_read(context, out, input);
    }
    SBI_TRY(sbi_input_append(input, bytes, SBI_TEXT_SAMPLE));
    SBI_TRY(refuse_others(bytes));
    SBI_TRY(sbi_input_append(input, bytes, UINT64_MAX));
    SBI_TRY(sbi_text_decode(bytes));
    return sbi_csv_read(context, out, bytes->data);
}

sb_status sb_load(sb_context *context, sb_tensor **out, const char *path) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(path);
    sbi_input input;
    SBI_TRY(sbi_name_file(sbi_input_open(&input, path), path));
    sbi_bytes bytes = {0};
    const sb_status status = load(context, out, &input, &bytes);
    sbi_bytes_free(&bytes);
    sbi_input_close(&input);
    return sbi_name_file(status, path);
}

sb_status sb_save(sb_context *context, const sb_tensor *tensor, const char *path) {
    SBI_REQUIRE(tensor);
    SBI_REQUIRE(path);
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".csv") == 0 ? sbi_csv_save(context, tensor, path)
                                                           : sbi_npy_save(context, tensor, path);
}
