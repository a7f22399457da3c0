/* The list's entries for QR, transposed convolution and resizing. */
#include "ops/conv_transpose.h"
#include "ops/entry.h"
#include "ops/list_conv.h"
#include "ops/qr.h"
#include "ops/resize.h"

static sb_status call_resize(sb_context *context, sb_tensor **out, sbi_tensors in,
                             const double *params) {
    const sbi_resizing how = {.mode = (sbi_resize_mode)sbi_param_int(params[1]),
                              .size = sbi_param_int64(params[2]),
                              .shift = params[3],
                              .numerator = params[4],
                              .denominator = params[5],
                              .offset = params[6],
                              .cubic = params[7],
                              .antialias = params[8] != 0,
                              .exclude_outside = params[9] != 0};
    return sbi_resize(context, out, in[0], sbi_param_int(params[0]), &how);
}

SBI_CALL(conv_transpose,
         sbi_conv_transpose(context, out, in[0], in[1], in[2], SBI_CONV_OPTIONS(params)))
SBI_CALL(qr, sbi_qr(context, out, out + 1, in[0], params[0] != 0))

static const sbi_op operations[] = {
    {"qr", 2, {"x"}, {"complete"}, call_qr},
    {"conv_transpose",
     1,
     {"x", "weight", "bias"},
     {"stride0", "stride1", "dilation0", "dilation1", "before0", "before1", "after0", "after1",
      "groups"},
     call_conv_transpose},
    {"resize",
     1,
     {"x"},
     {"axis", "mode", "size", "shift", "numerator", "denominator", "offset", "cubic", "antialias",
      "exclude_outside"},
     call_resize},
};

const sbi_op_family sbi_linear_map_ops = {operations, SBI_COUNT(operations)};
