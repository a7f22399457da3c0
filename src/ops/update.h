/* What optimisers and the list's pure forms of their rules share. */
#ifndef SBI_OPS_UPDATE_H
#define SBI_OPS_UPDATE_H

#include "base/args/update.h"
#include "samebits/optim.h"
#include "tensor/tensor.h"

/* "SGD", "Adam" or "AdamW"; NULL for a number that is no kind. */
const char *sbi_optimizer_name(sb_optimizer_kind kind);

/* Fails for a setting out of its range. */
sb_status sbi_update_check(sb_optimizer_kind kind, const sb_optimizer_options *settings);

/* Sets the coefficients of a parameter's step number `step`, from 1, and returns how many moments
 * that step has. */
int sbi_update_derive(sbi_update_rule *rule, sb_optimizer_kind kind,
                      const sb_optimizer_options *settings, int64_t step);

static inline sbi_update_kind sbi_update_kind_of(sb_optimizer_kind kind) {
    return kind == SB_SGD ? SBI_UPDATE_SGD : SBI_UPDATE_ADAM;
}

/* Both clip the items' gradients in place, wholly or not at all. */
sb_status sbi_clip_norm(const sbi_call *call, const sbi_view *norm, const sbi_update_item *items,
                        int64_t count, double max_norm, bool error_if_nonfinite);
sb_status sbi_clip_value(const sbi_call *call, const sbi_update_item *items, int64_t count,
                         double clip_value);

#endif
