/* Choosing the format of a tensor's file. */
#include "formats/io.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "formats/csv.h"
#include "formats/npy.h"
#include "formats/signatures.h"
#include "formats/text.h"

static sb_status refuse_others(const sbi_bytes *start) {
    SBI_TRY(sbi_refuse_known_file(start->data, start->size, ".npy or CSV"));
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

static sb_status load(sb_context *context, sb_tensor **out, bool *is_csv, sbi_input *input,
                      sbi_bytes *bytes) {
    SBI_TRY(sbi_input_append(input, bytes, SBI_NPY_MAGIC_SIZE));
    *is_csv =
        bytes->size < SBI_NPY_MAGIC_SIZE || memcmp(bytes->data, SBI_NPY_MAGIC, bytes->size) != 0;
    if (!*is_csv) {
        return sbi_npy_read(context, out, input);
    }
    SBI_TRY(sbi_input_append(input, bytes, SBI_TEXT_SAMPLE));
    SBI_TRY(refuse_others(bytes));
    SBI_TRY(sbi_input_append(input, bytes, UINT64_MAX));
    SBI_TRY(sbi_text_decode(bytes));
    return sbi_csv_read(context, out, bytes->data);
}

sb_status sbi_load(sb_context *context, sb_tensor **out, bool *is_csv, const char *path) {
    sbi_input input;
    SBI_TRY(sbi_name_file(sbi_input_open(&input, path), path));
    sbi_bytes bytes = {0};
    const sb_status status = load(context, out, is_csv, &input, &bytes);
    sbi_bytes_free(&bytes);
    sbi_input_close(&input);
    return sbi_name_file(status, path);
}

sb_status sb_load(sb_context *context, sb_tensor **out, const char *path) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(path);
    return sbi_load(context, out, &(bool){false}, path);
}

sb_status sb_save(sb_context *context, const sb_tensor *tensor, const char *path) {
    SBI_REQUIRE(tensor);
    SBI_REQUIRE(path);
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".csv") == 0 ? sbi_csv_save(context, tensor, path)
                                                           : sbi_npy_save(context, tensor, path);
}
