/* A slice along one axis, and its gradient: the slice's own, padded with +0 to the whole. */
#ifndef SBI_OPS_CUT_H
#define SBI_OPS_CUT_H

#include "tensor/tape.h"

typedef struct sbi_cut {
    int axis;
    int64_t start, count, step;
    bool drops_axis;
} sbi_cut;

sbi_view sbi_cut_view(sbi_view whole, const sbi_cut *cut);
/* True only if they share no element, though not for every such pair. */
bool sbi_cuts_are_apart(const sbi_cut *a, const sbi_cut *b);

/* Its state is the cut. */
sbi_rule sbi_cut_rule;
/* Adds `grad` to that part of `total`, in place. */
sb_status sbi_cut_add(sb_context *context, sb_tensor *total, const sbi_cut *cut,
                      const sb_tensor *grad);

#endif
