/* Writing .npy files: version 1.0, little-endian, C order. */
#include "formats/npy.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "formats/output.h"
#include "tensor/read.h"
#include "tensor/tensor.h"

enum {
    PREFIX_SIZE = SBI_NPY_MAGIC_SIZE + 4, /* with the version and the header's length */
    DATA_ALIGNMENT = 64
};

typedef struct source {
    sb_context *context;
    const sb_tensor *tensor;
} source;

static sb_status write_header(sbi_output *output, const sbi_view *view) {
    char header[sizeof(sbi_text) + 4 * (size_t)DATA_ALIGNMENT] = SBI_NPY_MAGIC "\x01";
    const size_t item_size = sb_dtype_size(view->dtype);
    size_t size = PREFIX_SIZE;
    size += (size_t)snprintf(header + size, sizeof header - size,
                             "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
                             item_size == 1 ? '|' : '<', sbi_npy_kind(view->dtype), item_size,
                             SBI_SHAPE(view));
    while ((size + 1) % DATA_ALIGNMENT != 0) {
        header[size++] = ' ';
    }
    header[size++] = '\n';
    header[PREFIX_SIZE - 2] = (char)((size - PREFIX_SIZE) & 0xff);
    header[PREFIX_SIZE - 1] = (char)((size - PREFIX_SIZE) >> 8);
    return sbi_output_write(output, header, size);
}

static sb_status write_piece(void *output, const void *data, size_t bytes) {
    return sbi_output_write(output, data, bytes);
}

static sb_status write_array(sbi_output *output, const void *content) {
    const source *from = content;
    SBI_TRY(write_header(output, &from->tensor->view));
    return sbi_tensor_stream(from->context, from->tensor, write_piece, output);
}

sb_status sbi_npy_save(sb_context *context, const sb_tensor *tensor, const char *path) {
    if (!sbi_npy_kind(tensor->view.dtype)) {
        return sbi_name_file(
            SBI_FAIL(SB_ERROR_TYPE, ".npy has no type for %s", sb_dtype_name(tensor->view.dtype)),
            path);
    }
    return sbi_write_file(path, write_array, &(source){context, tensor});
}
