/* The list's entries for views, copies, concat, pad, triangles and ranges. */
#include "base/error.h"
#include "ops/entry.h"
#include "samebits/ranges.h"
#include "samebits/shape.h"

static sb_status call_pad(sb_context *context, sb_tensor **out, sbi_tensors in,
                          const double *params) {
    const sbi_list widths = sbi_param_list(params);
    if (in[0] && widths.count != 2 * sb_tensor_ndim(in[0])) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "pad: there are %d widths, but x has shape %s and needs two for each axis",
                        widths.count, SBI_SHAPE(&in[0]->view));
    }
    return sb_pad(context, out, in[0], in[1], widths.sizes);
}

/* A larger size may have been rounded on its way here, and this result needs no memory. */
static sb_status call_broadcast_to(sb_context *context, sb_tensor **out, sbi_tensors in,
                                   const double *params) {
    const sbi_list shape = sbi_param_list(params);
    for (int axis = 0; axis < shape.count && axis < SB_MAX_DIMS; axis++) {
        if (shape.sizes[axis] >= INT64_C(1) << 53) {
            return SBI_FAIL(SB_ERROR_VALUE, "broadcast_to: axis %d must be shorter than 2^53",
                            axis);
        }
    }
    return sb_broadcast_to(context, out, in[0], shape.count, shape.sizes);
}

/* The list's form of concat takes two or three tensors. */
SBI_CALL(concat, sb_concat(context, out, in, in[2] ? 3 : 2, sbi_param_int(params[0])))
SBI_CALL(reshape,
         sb_reshape(context, out, in[0], sbi_param_int(params[0]), sbi_param_list(params).sizes))
SBI_CALL(permute,
         sb_permute(context, out, in[0], sbi_param_int(params[0]), sbi_param_list(params).axes))
SBI_CALL(transpose,
         sb_transpose(context, out, in[0], sbi_param_int(params[0]), sbi_param_int(params[1])))
SBI_CALL(slice, sb_slice(context, out, in[0], sbi_param_int(params[0]), sbi_param_int64(params[1]),
                         sbi_param_int64(params[2]), sbi_param_int64(params[3])))
SBI_CALL(select,
         sb_select(context, out, in[0], sbi_param_int(params[0]), sbi_param_int64(params[1])))
SBI_UNARY_CALL(copy)
SBI_CALL(triu, sb_triu(context, out, in[0], sbi_param_int64(params[0])))
SBI_CALL(tril, sb_tril(context, out, in[0], sbi_param_int64(params[0])))
SBI_CALL(arange, sb_arange(context, out, (sb_dtype)sbi_param_int(params[0]), params[1], params[2],
                           params[3]))
SBI_CALL(linspace,
         sb_linspace(context, out, (float)params[0], (float)params[1], sbi_param_int64(params[2])))

static const sbi_op operations[] = {
    {"reshape", 1, {"x"}, {"#shape"}, call_reshape},
    {"permute", 1, {"x"}, {"#axes"}, call_permute},
    {"transpose", 1, {"x"}, {"axis0", "axis1"}, call_transpose},
    {"broadcast_to", 1, {"x"}, {"#shape"}, call_broadcast_to},
    {"slice", 1, {"x"}, {"axis", "start", "stop", "step"}, call_slice},
    {"select", 1, {"x"}, {"axis", "index"}, call_select},
    {"copy", 1, {"x"}, {NULL}, call_copy},
    {"concat", 1, {"a", "b", "c"}, {"axis"}, call_concat},
    {"pad", 1, {"x", "value"}, {"#widths"}, call_pad},
    {"triu", 1, {"x"}, {"diagonal"}, call_triu},
    {"tril", 1, {"x"}, {"diagonal"}, call_tril},
    {"arange", 1, {NULL}, {"dtype", "start", "stop", "step"}, call_arange},
    {"linspace", 1, {NULL}, {"start", "stop", "count"}, call_linspace},
};

const sbi_op_family sbi_shape_ops = {operations, SBI_COUNT(operations)};
