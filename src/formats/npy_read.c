/* Reading .npy files. */
#include "formats/npy.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "tensor/tensor.h"

enum {
    LONGEST_HEADER = 1 << 20
};

static sb_status read_prefix(sbi_input *input, uint8_t *bytes, size_t size) {
    size_t got;
    SBI_TRY(sbi_input_read(input, bytes, size, &got));
    return got == size ? SB_OK
                       : SBI_FAIL(SB_ERROR_FORMAT, "the file is cut off before its .npy header");
}

static sb_status read_header(sbi_input *input, sbi_bytes *text, sbi_npy_header *header) {
    uint8_t version[2], field[4] = {0};
    SBI_TRY(read_prefix(input, version, sizeof version));
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the .npy version is %d.%d, but must be 1.0, 2.0 or 3.0",
                        version[0], version[1]);
    }
    SBI_TRY(read_prefix(input, field, version[0] == 1 ? 2 : 4));
    const uint32_t length = field[0] | field[1] << 8 | field[2] << 16 | (uint32_t)field[3] << 24;
    if (length > LONGEST_HEADER) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the .npy header claims to be %" PRIu32 " bytes long; the limit is %d",
                        length, LONGEST_HEADER);
    }
    SBI_TRY(sbi_input_append(input, text, length));
    if (text->size < length) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is cut off: it holds %zu of its .npy header's %" PRIu32 " bytes",
                        text->size, length);
    }
    SBI_TRY(sbi_bytes_append(text, "", 1));
    return sbi_npy_parse_header(text->data, header);
}

static sb_status data_size(const sbi_npy_header *header, int64_t *bytes) {
    int64_t span = (int64_t)header->item_size;
    bool empty = false;
    for (int axis = 0; axis < header->ndim; axis++) {
        if (header->shape[axis] == 0) {
            empty = true;
        } else if (__builtin_mul_overflow(span, header->shape[axis], &span)) {
            return SBI_FAIL(SB_ERROR_FORMAT,
                            "the header claims shape %s, which is more than any file holds",
                            SBI_SHAPE(header));
        }
    }
    *bytes = empty ? 0 : span;
    return SB_OK;
}

static sb_status check_size(const sbi_npy_header *header, int64_t claimed, int64_t held) {
    if (held < claimed) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is cut off: its header claims shape %s, which takes %" PRId64
                        " bytes, but only %" PRId64 " follow",
                        SBI_SHAPE(header), claimed, held);
    }
    if (held > claimed) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file goes on after its array of shape %s: it is damaged, or holds "
                        "several arrays",
                        SBI_SHAPE(header));
    }
    return SB_OK;
}

/* Turns the file's elements into the host's, in place. */
static sb_status make_native(const sbi_npy_header *header, uint8_t *data, int64_t bytes) {
    const size_t size = header->item_size;
    const int64_t count = bytes / (int64_t)size;
    const bool is_long = size > sizeof(double);
    const bool want_big = !is_long && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    if (header->big_endian != want_big) {
        sbi_reverse_bytes(data, count, size);
    }
    for (int64_t i = 0; header->dtype == SB_BOOL && i < count; i++) {
        data[i] = data[i] != 0;
    }
    return is_long ? sbi_narrow_long_doubles(data, count, size) : SB_OK;
}

static sb_status read_in_place(sb_tensor *tensor, sbi_input *input, const sbi_npy_header *header,
                               int64_t bytes) {
    size_t got;
    SBI_TRY(sbi_input_read(input, sb_tensor_data(tensor), (size_t)bytes, &got));
    SBI_TRY(check_size(header, bytes, (int64_t)got));
    return make_native(header, sb_tensor_data(tensor), bytes);
}

/* Gives a C-order tensor with the axes as they are stored: reversed, in a Fortran file. */
static sb_status read_elements(sb_context *context, sb_tensor **stored, sbi_input *input,
                               const sbi_npy_header *header, sbi_bytes *staged) {
    int64_t bytes = 0, shape[SB_MAX_DIMS];
    SBI_TRY(data_size(header, &bytes));
    for (int axis = 0; axis < header->ndim; axis++) {
        shape[axis] = header->shape[header->fortran_order ? header->ndim - 1 - axis : axis];
    }
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (input->left >= 0) {
        SBI_TRY(check_size(header, bytes, input->left));
        if (call.exec.device->is_host && header->item_size <= sizeof(double)) {
            SBI_TRY(sbi_tensor_empty(&call, stored, header->dtype, header->ndim, shape));
            return read_in_place(*stored, input, header, bytes);
        }
    }
    SBI_TRY(sbi_input_append(input, staged, (uint64_t)bytes + 1));
    SBI_TRY(check_size(header, bytes, (int64_t)staged->size));
    SBI_TRY(make_native(header, (uint8_t *)staged->data, bytes));
    return sb_tensor_create(context, stored, header->dtype, header->ndim, shape, staged->data);
}

static sb_status restore_axes(sb_tensor **out, sb_tensor *stored, const sbi_npy_header *header) {
    if (!header->fortran_order) {
        *out = sb_tensor_retain(stored);
        return SB_OK;
    }
    int64_t strides[SB_MAX_DIMS];
    for (int axis = 0; axis < header->ndim; axis++) {
        strides[axis] = sb_tensor_strides(stored)[header->ndim - 1 - axis];
    }
    return sb_tensor_view(out, stored, header->ndim, header->shape, strides, 0);
}

sb_status sbi_npy_read(sb_context *context, sb_tensor **out, sbi_input *input) {
    sbi_npy_header header = {0};
    sbi_bytes buffer = {0};
    sb_tensor *stored = NULL;
    sb_status status = read_header(input, &buffer, &header);
    if (status == SB_OK) {
        buffer.size = 0;
        status = read_elements(context, &stored, input, &header, &buffer);
    }
    if (status == SB_OK) {
        status = restore_axes(out, stored, &header);
    }
    sb_tensor_release(stored);
    sbi_bytes_free(&buffer);
    return status;
}
