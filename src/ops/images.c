#include "ops/images.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

sb_status sbi_image_check(const char *op, const sbi_view *x, int dims) {
    if (x->ndim != dims + 1 && x->ndim != dims + 2) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: x has shape %s, but must be (batch, channels, %s), with or without "
                        "the batch",
                        op, SBI_SHAPE(x), dims == 1 ? "length" : "height, width");
    }
    return SB_OK;
}

sbi_view sbi_image_lift(const sbi_view *view, int dims) {
    sbi_view lifted = {view->memory, view->offset, view->dtype, 4, {1, 1, 1, 1}};
    const int first = dims + 2 - view->ndim;
    memcpy(lifted.shape + first, view->shape, (size_t)view->ndim * sizeof *view->shape);
    memcpy(lifted.strides + first, view->strides, (size_t)view->ndim * sizeof *view->strides);
    return lifted;
}

void sbi_image_shape(int64_t *shape, const sbi_view *x, int dims, const int64_t sizes[3]) {
    shape[0] = x->shape[0];
    memcpy(shape + x->ndim - dims - 1, sizes, (size_t)(dims + 1) * sizeof *sizes);
}

sb_status sbi_option_check(const char *op, const char *name, int64_t value, int64_t least) {
    if (value < least || value > INT32_MAX) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: %s is %" PRId64 ", but must be from %" PRId64 " to %d",
                        op, name, value, least, INT32_MAX);
    }
    return SB_OK;
}

sb_status sbi_slide_count(const char *op, sbi_slide s, int64_t *count) {
    SBI_TRY(sbi_option_check(op, "the kernel's size", s.kernel, 1));
    SBI_TRY(sbi_option_check(op, "stride", s.stride, 1));
    SBI_TRY(sbi_option_check(op, "dilation", s.dilation, 1));
    SBI_TRY(sbi_option_check(op, "padding", s.before, 0));
    SBI_TRY(sbi_option_check(op, "padding", s.after, 0));
    SBI_TRY(sbi_option_check(op, "the size of a spatial axis", s.size, 0));
    const int64_t span = (s.kernel - 1) * s.dilation + 1, padded = s.size + s.before + s.after;
    const int64_t slack = padded - span + (s.ceil_mode ? s.stride - 1 : 0);
    if (slack < 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: the kernel spans %" PRId64 " elements, but the padded input has only "
                        "%" PRId64,
                        op, span, padded);
    }
    *count = slack / s.stride + 1;
    *count -= s.ceil_mode && (*count - 1) * s.stride >= s.size + s.before;
    return SB_OK;
}
