/* The list's entries for softmax, log-softmax and cross-entropy. */
#include "ops/entry.h"
#include "samebits/softmax.h"

SBI_CALL(softmax, sb_softmax(context, out, in[0], sbi_param_int(params[0])))
SBI_CALL(log_softmax, sb_log_softmax(context, out, in[0], sbi_param_int(params[0])))

static sb_status call_cross_entropy(sb_context *context, sb_tensor **out, sbi_tensors in,
                                    const double *params) {
    const sb_cross_entropy_options options = {sizeof options,
                                              (sb_reduction)sbi_param_int(params[0]),
                                              sbi_param_int64(params[1]), params[2], in[2]};
    return sb_cross_entropy(context, out, in[0], in[1], &options);
}

static const sbi_op operations[] = {
    {"softmax", 1, {"x"}, {"axis"}, call_softmax},
    {"log_softmax", 1, {"x"}, {"axis"}, call_log_softmax},
    {"cross_entropy",
     1,
     {"logits", "targets", "weight"},
     {"reduction", "ignore_index", "label_smoothing"},
     call_cross_entropy},
};

const sbi_op_family sbi_softmax_ops = {operations, SBI_COUNT(operations)};
