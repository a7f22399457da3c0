#include "ops/put_gradient.h"

#include "ops/put_place.h"
#include "ops/ranges.h"
#include "samebits/arithmetic.h"
#include "samebits/shape.h"

typedef struct rule {
    const sbi_backward *step;
    sbi_scope *scope;
    const sb_tensor *index, *zero;
    const sb_tensor *kept; /* whether an element of x is one of its result's terms */
    int axis;
    const sb_tensor *for_x, *for_src; /* what each mode finds; for_x counts only where kept */
} rule;

static sb_status share_sum(rule *r, const sb_tensor *g) {
    SBI_LET(r->scope, picked, sb_gather, g, r->index, r->axis);
    r->for_x = g;
    r->for_src = picked;
    return SB_OK;
}

/* Only the last source to reach an element counts. */
static sb_status share_last(rule *r, const sb_tensor *g) {
    const sbi_view *index = &r->index->view;
    int64_t shape[SB_MAX_DIMS];
    for (int i = 0; i < index->ndim; i++) {
        shape[i] = i == r->axis ? index->shape[i] : 1;
    }
    SBI_LET(r->scope, range, sbi_integer_range, shape[r->axis], 0, 1);
    SBI_LET(r->scope, positions, sb_reshape, range, index->ndim, shape);
    SBI_LET(r->scope, last, sb_tensor_create, SB_INT64, g->view.ndim, g->view.shape, NULL);
    SBI_TRY(sbi_put_place(r->scope->context, last, r->index, positions, r->axis, SBI_COMBINE_SET));
    SBI_LET(r->scope, winners, sb_gather, last, r->index, r->axis);
    SBI_LET(r->scope, won, sb_equal, winners, positions);
    SBI_TRY(share_sum(r, g));
    SBI_LET(r->scope, for_src, sb_where, won, r->for_src, r->zero);
    r->for_src = for_src;
    return SB_OK;
}

/* How many of each element's terms are marked. */
static sb_status count_marks(const rule *r, sb_tensor **out, const sb_tensor *own,
                             const sb_tensor *sources) {
    SBI_TRY(sb_cast(r->scope->context, out, own, SB_INT64));
    return sbi_put_place(r->scope->context, *out, r->index, sources, r->axis, SBI_COMBINE_ADD);
}

static sb_status share_extreme(rule *r, const sb_tensor *g) {
    sb_tensor *const *saved = r->step->saved, **ties = sbi_scope_slot(r->scope);
    SBI_LET(r->scope, same, sb_equal, saved[SBI_PUT_X], saved[SBI_PUT_RESULT]);
    SBI_LET(r->scope, own, sb_logical_and, same, r->kept);
    SBI_LET(r->scope, extremes, sb_gather, saved[SBI_PUT_RESULT], r->index, r->axis);
    SBI_LET(r->scope, hits, sb_equal, saved[SBI_PUT_SRC], extremes);
    SBI_TRY(count_marks(r, ties, own, hits));
    SBI_LET(r->scope, share, sb_divide, g, *ties);
    SBI_TRY(share_sum(r, share));
    SBI_LET(r->scope, for_src, sb_where, hits, r->for_src, r->zero);
    r->kept = own;
    r->for_src = for_src;
    return SB_OK;
}

/* The product leaves the zeros out. A term's gradient is +0 if another term is zero. */
static sb_status share_product(rule *r, const sb_tensor *g) {
    sb_tensor *const *saved = r->step->saved, **zeros = sbi_scope_slot(r->scope);
    SBI_LET(r->scope, one, sb_scalar, 1);
    SBI_LET(r->scope, x, sb_where, r->kept, saved[SBI_PUT_X], one);
    SBI_LET(r->scope, x_zero, sb_equal, x, r->zero);
    SBI_LET(r->scope, src_zero, sb_equal, saved[SBI_PUT_SRC], r->zero);
    SBI_TRY(count_marks(r, zeros, x_zero, src_zero));
    SBI_LET(r->scope, own, sb_where, x_zero, one, x);
    SBI_LET(r->scope, factors, sb_where, src_zero, one, saved[SBI_PUT_SRC]);
    SBI_LET(r->scope, product, sb_copy, own);
    SBI_TRY(sbi_put_place(r->scope->context, product, r->index, factors, r->axis,
                          SBI_COMBINE_MULTIPLY));
    SBI_LET(r->scope, whole, sb_multiply, g, product);
    SBI_TRY(share_sum(r, whole));

    SBI_LET(r->scope, x_alone, sb_equal, *zeros, x_zero);
    SBI_LET(r->scope, x_share, sb_divide, whole, own);
    SBI_LET(r->scope, for_x, sb_where, x_alone, x_share, r->zero);
    SBI_LET(r->scope, met, sb_gather, *zeros, r->index, r->axis);
    SBI_LET(r->scope, src_alone, sb_equal, met, src_zero);
    SBI_LET(r->scope, src_share, sb_divide, r->for_src, factors);
    SBI_LET(r->scope, for_src, sb_where, src_alone, src_share, r->zero);
    r->for_x = for_x;
    r->for_src = for_src;
    return SB_OK;
}

static sb_status share(rule *r, const sb_put_options *o) {
    const sb_tensor *g = r->step->grad;
    const bool replaces = o->mode == SB_PUT_SET || o->exclude_self;
    SBI_LET(r->scope, always, sb_logical_not, r->zero);
    r->kept = always;
    if (o->mode == SB_PUT_MEAN || replaces) {
        SBI_LET(r->scope, sources, sbi_count_sources, g, r->index, r->axis);
        SBI_LET(r->scope, unreached, sb_logical_not, sources);
        r->kept = replaces ? unreached : always;
        if (o->mode == SB_PUT_MEAN) {
            SBI_LET(r->scope, terms, sbi_count_terms, sources, o->exclude_self);
            SBI_LET(r->scope, each, sb_divide, g, terms);
            g = each;
        }
    }
    switch (o->mode) {
    case SB_PUT_SET: return share_last(r, g);
    case SB_PUT_PROD: return share_product(r, g);
    case SB_PUT_MAX:
    case SB_PUT_MIN: return share_extreme(r, g);
    default: return share_sum(r, g);
    }
}

sb_status sbi_put_rule(sbi_backward *step) {
    const sbi_putting *how = step->state;
    SBI_LET(step->scope, zero, sb_scalar, 0);
    rule r = {step, step->scope, step->saved[SBI_PUT_INDEX], zero, .axis = how->axis};
    SBI_TRY(share(&r, &how->options));
    if (step->inputs[1]) {
        step->grads[1] = sb_tensor_retain((sb_tensor *)r.for_src);
    }
    return step->inputs[0] ? sb_where(step->context, step->grads, r.kept, r.for_x, zero) : SB_OK;
}
