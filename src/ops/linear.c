/* The products that have gradients: matmul and linear. */
#include <inttypes.h>

#include "ops/matmul.h"
#include "ops/rule.h"
#include "samebits/shape.h"

/* x as a matrix whose rows have `width` elements, `rows` of them. */
static sb_status as_rows(sb_context *context, sb_tensor **out, const sb_tensor *x, int64_t rows,
                         int64_t width) {
    return sb_reshape(context, out, x, 2, (const int64_t[]){rows, width});
}

/* left @ right, each transposed first if asked, reshaped as `like` if that is given. */
static sb_status product(sbi_scope *scope, sb_tensor **out, const sb_tensor *left, bool turn_left,
                         const sb_tensor *right, bool turn_right, const sbi_node *like) {
    SBI_LET(scope, a, sb_transpose, left, -1, turn_left ? -2 : -1);
    SBI_LET(scope, b, sb_transpose, right, -1, turn_right ? -2 : -1);
    if (!like) {
        return sb_matmul(scope->context, out, a, b);
    }
    SBI_LET(scope, c, sb_matmul, a, b);
    return sb_reshape(scope->context, out, c, like->ndim, like->shape);
}

/* The sizes of a product whose left operand's leading axes all count as rows. */
typedef struct sizes {
    int64_t rows, depth, columns;
    bool batched; /* the right operand has batch axes, so that does not apply */
    bool left_is_vector;
} sizes;

static sb_status batched_rule(sbi_backward *step) {
    const sizes *s = step->state;
    const sb_tensor *a = step->saved[0], *g = step->grad;
    if (s->left_is_vector) {
        sbi_view row = g->view; /* the result has one axis fewer than b, so there is room */
        row.shape[row.ndim] = 1;
        row.strides[row.ndim++] = 0;
        sbi_view_swap_axes(&row, row.ndim - 1, row.ndim - 2);
        sb_tensor **rows = sbi_scope_slot(step->scope);
        SBI_TRY(sbi_tensor_alias(rows, g, &row));
        g = *rows;
    }
    if (s->left_is_vector && a) {
        SBI_LET(step->scope, matrix, as_rows, a, 1, s->depth);
        a = matrix;
    }
    if (step->inputs[0]) {
        SBI_TRY(product(step->scope, &step->grads[0], g, false, step->saved[1], true, NULL));
    }
    return step->inputs[1] ? product(step->scope, &step->grads[1], a, true, g, false, NULL) : SB_OK;
}

static sb_status matmul_rule(sbi_backward *step) {
    const sizes *s = step->state;
    if (s->batched) {
        return batched_rule(step);
    }
    SBI_LET(step->scope, g, as_rows, step->grad, s->rows, s->columns);
    if (step->inputs[0]) {
        SBI_LET(step->scope, b, as_rows, step->saved[1], s->depth, s->columns);
        SBI_TRY(product(step->scope, &step->grads[0], g, false, b, true, step->inputs[0]));
    }
    if (step->inputs[1]) {
        SBI_LET(step->scope, a, as_rows, step->saved[0], s->rows, s->depth);
        SBI_TRY(product(step->scope, &step->grads[1], a, true, g, false, step->inputs[1]));
    }
    return SB_OK;
}

static sb_status matmul(sbi_frame *frame, sb_tensor **out, const sb_tensor *a, const sb_tensor *b,
                        bool fast) {
    SBI_REQUIRE(a);
    SBI_REQUIRE(b);
    const sbi_view *left = &a->view, *right = &b->view;
    const sizes s = {sbi_shape_count(left->ndim - 1, left->shape),
                     left->ndim > 0 ? left->shape[left->ndim - 1] : 0,
                     right->ndim > 1 ? right->shape[right->ndim - 1] : 1, right->ndim > 2,
                     left->ndim == 1};
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"matmul", matmul_rule, SBI_INPUTS(a, b), SBI_STATE(&s)}));
    if (fast && !frame->node && frame->call.backend->fast_matmul) {
        return sbi_frame_fast_product(frame, out, a, b);
    }
    SBI_TRY(sbi_frame_product(frame, out, a, b, NULL));
    return sbi_frame_save_factors(frame, a, b);
}

sb_status sb_matmul(sb_context *context, sb_tensor **out, const sb_tensor *a, const sb_tensor *b) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, matmul(&frame, out, a, b, false));
}

sb_status sb_matmul_fast(sb_context *context, sb_tensor **out, const sb_tensor *a,
                         const sb_tensor *b) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, matmul(&frame, out, a, b, true));
}

static sb_status linear_rule(sbi_backward *step) {
    const sizes *s = step->state;
    SBI_LET(step->scope, g, as_rows, step->grad, s->rows, s->columns);
    if (step->inputs[0]) {
        SBI_TRY(product(step->scope, &step->grads[0], g, false, step->saved[1], false,
                        step->inputs[0]));
    }
    if (step->inputs[1]) {
        SBI_LET(step->scope, x, as_rows, step->saved[0], s->rows, s->depth);
        SBI_TRY(product(step->scope, &step->grads[1], g, true, x, false, NULL));
    }
    if (step->inputs[2]) {
        step->grads[2] = sb_tensor_retain(g);
    }
    return SB_OK;
}

static sb_status check_linear(const sbi_view *x, const sbi_view *weight, const sb_tensor *bias) {
    if (weight->ndim != 2 || x->ndim == 0 || x->shape[x->ndim - 1] != weight->shape[1]) {
        return SBI_FAIL(
            SB_ERROR_VALUE,
            "linear: x has shape %s and weight %s, but they must be (..., in) and (out, in)",
            SBI_SHAPE(x), SBI_SHAPE(weight));
    }
    if (bias && !sbi_view_has_shape(&bias->view, 1, weight->shape)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "linear: bias has shape %s, but weight has %" PRId64 " rows",
                        SBI_SHAPE(&bias->view), weight->shape[0]);
    }
    return SB_OK;
}

static sb_status linear(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                        const sb_tensor *weight, const sb_tensor *bias, sb_tensor **turned) {
    SBI_TRY(sbi_frame_check(frame, "x", x));
    SBI_TRY(sbi_frame_check(frame, "weight", weight));
    sbi_view view = weight->view;
    SBI_TRY(check_linear(&x->view, &view, bias));
    const sizes s = {sbi_shape_count(x->view.ndim - 1, x->view.shape), view.shape[1],
                     view.shape[0]};
    sbi_view_swap_axes(&view, 0, 1);
    SBI_TRY(sbi_tensor_alias(turned, weight, &view));
    SBI_TRY(sbi_frame_record(
        frame, &(sbi_record){"linear", linear_rule, SBI_INPUTS(x, weight, bias), SBI_STATE(&s)}));
    SBI_TRY(sbi_frame_product(frame, out, x, *turned, bias));
    return sbi_frame_save_factors(frame, x, weight);
}

sb_status sb_linear(sb_context *context, sb_tensor **out, const sb_tensor *x,
                    const sb_tensor *weight, const sb_tensor *bias) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sb_tensor *turned = NULL;
    const sb_status status = sbi_frame_end(&frame, linear(&frame, out, x, weight, bias, &turned));
    sb_tensor_release(turned);
    return status;
}
