/* sb_put_along_axis. */
#include "base/options.h"
#include "ops/axes.h"
#include "ops/cast.h"
#include "ops/edges.h"
#include "ops/put_gradient.h"
#include "ops/put_place.h"
#include "ops/ranges.h"
#include "samebits/arithmetic.h"
#include "samebits/autograd.h"
#include "samebits/shape.h"

static const char op[] = "put_along_axis";

/* The operands, as tensors that require no gradients. */
typedef struct job {
    sbi_frame *frame;
    sbi_scope *scope;
    sbi_putting how;
    sb_dtype dtype; /* of the result */
    const sb_tensor *x, *src;
    const sb_tensor *distinct; /* the checked index, with what a stride of 0 repeats only once */
    const sb_tensor *index;    /* that, in the shape of the sources */
} job;

static sb_status hold(sbi_scope *scope, const sb_tensor **out, const sb_tensor *base,
                      const sbi_view *view) {
    sb_tensor **slot = sbi_scope_slot(scope);
    SBI_TRY(sbi_tensor_alias(slot, base, view));
    *out = *slot;
    return SB_OK;
}

static sb_status read_index(job *j, const sbi_view *index) {
    const sbi_view *x = &j->x->view;
    sbi_view full = *index, distinct = *index;
    bool fits = sbi_broadcast_join(&full, &j->src->view) && full.ndim == x->ndim;
    for (int i = 0; fits && i < x->ndim; i++) {
        fits = i == j->how.axis || full.shape[i] <= x->shape[i];
    }
    if (!fits) {
        return SBI_FAIL(
            SB_ERROR_VALUE,
            "%s: index has shape %s, src has %s and x has %s, but the first two must "
            "broadcast to as many axes as x has, and be no longer, except along axis %d",
            op, SBI_SHAPE(index), SBI_SHAPE(&j->src->view), SBI_SHAPE(x), j->how.axis);
    }
    for (int i = 0; i < index->ndim; i++) {
        distinct.shape[i] = index->strides[i] == 0 ? index->shape[i] > 0 : index->shape[i];
    }
    const sbi_index_range range = {op, "index", x->shape[j->how.axis],
                                   j->how.options.allow_negative};
    SBI_TRY(sbi_frame_indices(j->frame, &distinct, &range, &j->distinct));
    sbi_view spread;
    sbi_broadcast_view(&spread, &j->distinct->view, full.ndim, full.shape);
    return hold(j->scope, &j->index, j->distinct, &spread);
}

/* Whether many whole rows go into zeros, which the scatter primitive does with the same bits. */
static sb_status is_plain_scatter(const job *j, bool *answer) {
    const sb_put_options *o = &j->how.options;
    const sbi_view *index = &j->index->view;
    sbi_view x = j->x->view;
    const bool from_zero = o->mode == SB_PUT_SUM ||
                           (o->exclude_self && o->mode != SB_PUT_SET && o->mode != SB_PUT_PROD);
    *answer = from_zero && x.dtype == SB_FLOAT32 && j->how.axis == 0 && sbi_view_count(&x) > 0 &&
              index->shape[0] >= x.shape[0] && sb_tensor_count(j->distinct) == index->shape[0];
    for (int i = 1; i < x.ndim; i++) {
        *answer &= index->shape[i] == x.shape[i] && (x.shape[i] == 1 || index->strides[i] == 0);
    }
    if (*answer) {
        double least, greatest;
        x.dtype = SB_INT32; /* which tells -0 from +0 */
        SBI_TRY(j->frame->call.backend->range(&j->frame->call.exec, &x, &least, &greatest));
        *answer = least == 0 && greatest == 0;
    }
    return SB_OK;
}

static sb_status scatter_rows(const job *j, sb_tensor **out) {
    static const sbi_scatter_op ops[] = {[SB_PUT_SUM] = SBI_SCATTER_SUM,
                                         [SB_PUT_MAX] = SBI_SCATTER_MAX,
                                         [SB_PUT_MIN] = SBI_SCATTER_MIN,
                                         [SB_PUT_MEAN] = SBI_SCATTER_MEAN};
    const sbi_view *x = &j->x->view, *index = &j->index->view;
    SBI_LET(j->scope, rows, sb_broadcast_to, j->src, index->ndim, index->shape);
    const sbi_edges edges = {.to = j->distinct,
                             .x = rows,
                             .sources = index->shape[0],
                             .destinations = x->shape[0],
                             .width = sbi_shape_count(x->ndim - 1, x->shape + 1),
                             .heads = 1};
    return sbi_frame_scatter(j->frame, out, ops[j->how.options.mode], &edges, x->ndim, x->shape);
}

/* *table holds x, in a type that the primitive takes. */
static sb_status combine(const job *j, sb_tensor **table) {
    static const sbi_combining ways[] = {
        [SB_PUT_SET] = SBI_COMBINE_SET,       [SB_PUT_SUM] = SBI_COMBINE_ADD,
        [SB_PUT_PROD] = SBI_COMBINE_MULTIPLY, [SB_PUT_MAX] = SBI_COMBINE_MAXIMUM,
        [SB_PUT_MIN] = SBI_COMBINE_MINIMUM,   [SB_PUT_MEAN] = SBI_COMBINE_ADD};
    sb_context *context = j->scope->context;
    const sb_put_options *o = &j->how.options;
    const int axis = j->how.axis;
    SBI_LET(j->scope, src, sbi_as_type, j->src, j->dtype);
    if (o->exclude_self && o->mode != SB_PUT_SET) { /* any source will do to start an extreme */
        SBI_LET(j->scope, neutral, sbi_integer, o->mode == SB_PUT_PROD);
        const bool extreme = o->mode == SB_PUT_MAX || o->mode == SB_PUT_MIN;
        SBI_TRY(sbi_put_place(context, *table, j->index, extreme ? src : neutral, axis,
                              SBI_COMBINE_SET));
    }
    SBI_TRY(sbi_put_place(context, *table, j->index, src, axis, ways[o->mode]));
    if (o->mode != SB_PUT_MEAN) {
        return SB_OK;
    }
    SBI_LET(j->scope, sources, sbi_count_sources, j->x, j->index, axis);
    SBI_LET(j->scope, terms, sbi_count_terms, sources, o->exclude_self);
    return (j->dtype == SB_FLOAT32 ? sb_divide : sb_floor_divide)(context, table, *table, terms);
}

static sb_status place_elements(const job *j, sb_tensor **out) {
    const sbi_view *x = &j->x->view, *view;
    SBI_TRY(sbi_frame_output(j->frame, out, j->dtype, x->ndim, x->shape, &view));
    sb_tensor **result = sbi_scope_slot(j->scope);
    SBI_TRY(sb_tensor_detach(result, sbi_frame_result(j->frame, 0)));
    if (j->how.options.mode != SB_PUT_SET && j->dtype != SB_FLOAT32 && j->dtype != SB_INT64) {
        SBI_LET(j->scope, wide, sb_cast, j->x, SB_INT64);
        SBI_TRY(combine(j, wide_slot));
        return sb_copy(j->scope->context, result, wide);
    }
    if (!sbi_tensor_starts_with(*result, j->x)) {
        SBI_TRY(sbi_frame_copy(j->frame, view, x));
    }
    return combine(j, result);
}

static sb_status read_options(job *j, const sb_put_options *given) {
    sb_put_options *o = &j->how.options;
    SBI_TRY(
        sbi_options_read(o, sizeof *o, SBI_SIZE_THROUGH(sb_put_options, allow_negative), given));
    if ((unsigned)o->mode > SB_PUT_MEAN) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: mode is %d, which is no sb_put_mode", op,
                        (int)o->mode);
    }
    const sb_dtype own = j->x->view.dtype;
    if (own == SB_UINT64 && o->mode >= SB_PUT_MAX) {
        return SBI_FAIL(SB_ERROR_TYPE,
                        "%s: x is uint64, but must be of a type that int64 holds; cast it first",
                        op);
    }
    j->dtype = o->mode != SB_PUT_SET && sbi_dtype_is_float(own) ? SB_FLOAT32 : own;
    return sbi_axis_check(op, &j->x->view, &j->how.axis);
}

static sb_status put(job *j, sb_tensor **out, const sb_tensor *x, const sb_tensor *index,
                     const sb_tensor *src, const sb_put_options *options) {
    sbi_frame *frame = j->frame;
    const sbi_view *views[3];
    SBI_TRY(sbi_frame_input(frame, "x", x, &views[0]));
    SBI_TRY(sbi_frame_input(frame, "index", index, &views[1]));
    SBI_TRY(sbi_frame_input(frame, "src", src, &views[2]));
    SBI_TRY(hold(j->scope, &j->x, x, views[0]));
    SBI_TRY(hold(j->scope, &j->src, src, views[2]));
    SBI_TRY(read_options(j, options));
    SBI_TRY(read_index(j, views[1]));
    if (sbi_dtype_is_float(j->dtype)) {
        SBI_TRY(sbi_frame_record(
            frame, &(sbi_record){op, sbi_put_rule, SBI_INPUTS(x, src), SBI_STATE(&j->how)}));
    }
    frame->elementwise = out && *out && !sbi_tensor_overlaps(*out, src);
    bool plain;
    SBI_TRY(is_plain_scatter(j, &plain));
    SBI_TRY(plain ? scatter_rows(j, out) : place_elements(j, out));
    const sb_put_mode mode = j->how.options.mode;
    if (mode == SB_PUT_PROD || mode == SB_PUT_MAX || mode == SB_PUT_MIN) {
        SBI_TRY(sbi_frame_save(frame, SBI_PUT_X, x));
        SBI_TRY(sbi_frame_save(frame, SBI_PUT_SRC, src));
        SBI_TRY(sbi_frame_save(frame, SBI_PUT_RESULT, sbi_frame_result(frame, 0)));
    }
    return sbi_frame_save(frame, SBI_PUT_INDEX, j->index);
}

sb_status sb_put_along_axis(sb_context *context, sb_tensor **out, const sb_tensor *x,
                            const sb_tensor *index, const sb_tensor *src, int axis,
                            const sb_put_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sbi_scope scope = {.context = context};
    job j = {&frame, &scope, {axis}};
    return sbi_frame_end(&frame, sbi_scope_end(&scope, put(&j, out, x, index, src, options)));
}
