/* Copies and casts. Between float types, the gradient passes through unchanged. */
#include "ops/cast.h"

#include "ops/axes.h"
#include "ops/frame.h"
#include "ops/rule.h"
#include "samebits/arithmetic.h"
#include "samebits/shape.h"

static sb_status copy(sbi_frame *frame, sb_tensor **out, const sb_tensor *x, sb_dtype dtype,
                      const sb_tensor *like) {
    const sbi_view *from, *to;
    SBI_TRY(sbi_frame_input(frame, "x", x, &from));
    sbi_view spread;
    if (!sbi_broadcast_view(&spread, from, like->view.ndim, like->view.shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "copy: x has shape %s, which can't be broadcast to %s",
                        SBI_SHAPE(from), SBI_SHAPE(&like->view));
    }
    if (sb_dtype_size(dtype) == 0) {
        return SBI_FAIL(SB_ERROR_TYPE, "cast: dtype is %d, which is no sb_dtype", (int)dtype);
    }
    if (sbi_dtype_is_float(dtype)) {
        SBI_TRY(sbi_frame_record(frame, &(sbi_record){"copy", sbi_pass_gradient, SBI_INPUTS(x)}));
    }
    SBI_TRY(sbi_frame_output(frame, out, dtype, spread.ndim, spread.shape, &to));
    return sbi_frame_copy(frame, to, &spread);
}

sb_status sb_cast(sb_context *context, sb_tensor **out, const sb_tensor *x, sb_dtype dtype) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, copy(&frame, out, x, dtype, x));
}

sb_status sb_copy(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    SBI_REQUIRE(x);
    const sb_tensor *like = out && *out ? *out : x;
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, copy(&frame, out, x, like->view.dtype, like));
}

sb_status sbi_as_type(sb_context *context, sb_tensor **out, const sb_tensor *x, sb_dtype dtype) {
    if (x->view.dtype != dtype) {
        return sb_cast(context, out, x, dtype);
    }
    *out = sb_tensor_retain((sb_tensor *)x);
    return SB_OK;
}
