/* Writing CSV: commas, decimal points, no header, and enough digits to give the bits back. */
#include "formats/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "formats/decimal.h"
#include "formats/input.h"
#include "formats/output.h"
#include "tensor/read.h"
#include "tensor/tensor.h"

typedef struct source {
    sb_context *context;
    const sb_tensor *tensor;
} source;

typedef struct printer {
    sbi_output *output;
    sb_dtype dtype;
    int64_t columns, printed;
    sbi_bytes text;
} printer;

static double from_float32(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return copysign(value, bits >> 31 ? -1 : 1); /* widening may lose a NaN's sign */
}

static double from_float16(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double finite = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    const double special = fraction ? NAN : INFINITY;
    return copysign(exponent == 31 ? special : finite, bits >> 15 ? -1 : 1);
}

static size_t format_element(sb_dtype dtype, uint64_t bits, char text[32]) {
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    switch (dtype) {
    case SB_FLOAT64: return sbi_decimal_format(wide, false, text);
    case SB_FLOAT32: return sbi_decimal_format(from_float32((uint32_t)bits), true, text);
    case SB_BFLOAT16: return sbi_decimal_format(from_float32((uint32_t)bits << 16), true, text);
    case SB_FLOAT16: return sbi_decimal_format(from_float16(bits), true, text);
    case SB_INT64: return (size_t)snprintf(text, 32, "%" PRId64, (int64_t)bits);
    case SB_INT32: return (size_t)snprintf(text, 32, "%" PRId32, (int32_t)bits);
    case SB_INT16: return (size_t)snprintf(text, 32, "%d", (int16_t)bits);
    case SB_INT8: return (size_t)snprintf(text, 32, "%d", (int8_t)bits);
    default: return (size_t)snprintf(text, 32, "%" PRIu64, bits);
    }
}

static sb_status print_piece(void *state, const void *data, size_t bytes) {
    printer *p = state;
    const size_t size = sb_dtype_size(p->dtype);
    p->text.size = 0;
    for (size_t at = 0; at < bytes; at += size) {
        uint64_t bits = 0;
        for (size_t i = 0; i < size; i++) {
            bits |= (uint64_t)((const uint8_t *)data)[at + i] << 8 * i;
        }
        char text[32];
        const size_t length = format_element(p->dtype, bits, text);
        text[length] = ++p->printed % p->columns == 0 ? '\n' : ',';
        SBI_TRY(sbi_bytes_append(&p->text, text, length + 1));
    }
    return sbi_output_write(p->output, p->text.data, p->text.size);
}

static sb_status print_table(sbi_output *output, const void *content) {
    const source *from = content;
    const sbi_view *view = &from->tensor->view;
    sbi_decimal_mode caller;
    SBI_TRY(sbi_decimal_enter(&caller));
    printer p = {
        .output = output, .dtype = view->dtype, .columns = view->ndim == 2 ? view->shape[1] : 1};
    const sb_status status = sbi_tensor_stream(from->context, from->tensor, print_piece, &p);
    sbi_bytes_free(&p.text);
    sbi_decimal_leave(&caller);
    return status;
}

sb_status sbi_csv_save(sb_context *context, const sb_tensor *tensor, const char *path) {
    if (tensor->view.ndim > 2 || sb_tensor_count(tensor) == 0) {
        return sbi_name_file(
            SBI_FAIL(
                SB_ERROR_VALUE,
                "CSV holds at most two axes and at least one number, but the shape is %s; use .npy",
                SBI_SHAPE(&tensor->view)),
            path);
    }
    return sbi_write_file(path, print_table, &(source){context, tensor});
}
