/* The list's entries for the norms. */
#include "ops/batch_norm.h"
#include "ops/entry.h"
#include "ops/group_norm.h"

#define ROW_OPTIONS                                                                                \
    (&(sb_norm_options){sizeof(sb_norm_options), params[0], sbi_param_int64(params[1])})
#define BATCH_OPTIONS(training)                                                                    \
    (&(sb_batch_norm_options){sizeof(sb_batch_norm_options), params[0], params[1], training})

SBI_CALL(layer_norm, sb_layer_norm(context, out, in[0], in[1], in[2], ROW_OPTIONS))
SBI_CALL(rms_norm, sb_rms_norm(context, out, in[0], in[1], ROW_OPTIONS))
SBI_CALL(group_norm,
         sbi_group_norm(context, out, in[0], in[1], in[2], sbi_param_int64(params[0]), params[1]))
/* The list's inputs are never written. The second form trains, and its last two outputs are the
 * next running statistics. */
SBI_CALL(batch_norm, sbi_batch_norm(context, out, NULL, in[0], in + 3, in[1], in[2],
                                    BATCH_OPTIONS(params[2] != 0)))
SBI_CALL(batch_norm_update,
         sbi_batch_norm(context, out, out + 1, in[0], in + 3, in[1], in[2], BATCH_OPTIONS(true)))

#define BATCH_INPUTS "x", "weight", "bias", "running_mean", "running_var"

static const sbi_op operations[] = {
    {"layer_norm", 1, {"x", "weight", "bias"}, {"eps", "axis_count"}, call_layer_norm},
    {"rms_norm", 1, {"x", "weight"}, {"eps", "axis_count"}, call_rms_norm},
    {"group_norm", 1, {"x", "weight", "bias"}, {"groups", "eps"}, call_group_norm},
    {"batch_norm", 1, {BATCH_INPUTS}, {"eps", "momentum", "training"}, call_batch_norm},
    {"batch_norm_update", 3, {BATCH_INPUTS}, {"eps", "momentum"}, call_batch_norm_update},
};

const sbi_op_family sbi_norm_ops = {operations, SBI_COUNT(operations)};
