/* The pre-norm transformer block. Heads are views of the projections, and attention's result has
 * their storage order, so nothing is copied. */
#include <inttypes.h>
#include <string.h>

#include "base/options.h"
#include "ops/random.h"
#include "samebits/arithmetic.h"
#include "samebits/attention.h"
#include "samebits/functions.h"
#include "samebits/matmul.h"
#include "samebits/norm.h"
#include "samebits/shape.h"
#include "tensor/tensor.h"
#include "train/layer.h"

/* The slots of the weights; each one's bias is next. */
enum {
    NORM1 = 0,
    Q_PROJ = 2,
    K_PROJ = 4,
    V_PROJ = 6,
    OUT_PROJ = 8,
    NORM2 = 10,
    LINEAR1 = 12,
    LINEAR2 = 14
};

typedef struct sizes {
    int64_t width, heads, kv_heads, dim, hidden;
} sizes;

static sizes sizes_of(const sbi_layer_settings *s) {
    const int64_t width = s->inputs, heads = s->outputs;
    return (sizes){width, heads, s->block.kv_heads ? s->block.kv_heads : heads, width / heads,
                   s->block.hidden ? s->block.hidden : 4 * width};
}

static sb_status check(const sbi_layer_settings *s) {
    const char *name = s->kind->name;
    SBI_TRY(sbi_layer_check_size(s, "width", s->inputs, 1));
    SBI_TRY(sbi_layer_check_size(s, "heads", s->outputs, 1));
    const sizes n = sizes_of(s);
    SBI_TRY(sbi_layer_check_size(s, "kv_heads", n.kv_heads, 1));
    SBI_TRY(sbi_layer_check_size(s, "hidden", n.hidden, 1));
    if (n.width % n.heads != 0 || n.heads % n.kv_heads != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: width is %" PRId64 ", heads %" PRId64 " and kv_heads %" PRId64
                        ", but each must be a multiple of the next",
                        name, n.width, n.heads, n.kv_heads);
    }
    if (s->block.rotary && n.dim % 2 != 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: width / heads is %" PRId64 ", but rotary needs it to be even", name,
                        n.dim);
    }
    SBI_TRY(sbi_draw_check_size(name, "eps", s->eps));
    SBI_TRY(sbi_draw_check_size(name, "rotary_base", s->block.rotary_base));
    return sbi_draw_check_probability(name, "dropout", s->block.dropout);
}

static void plan_norm(sbi_layer_plan *plan, const char *weight_name, const char *bias_name,
                      const sbi_layer_settings *s) {
    sbi_plan_add(plan, true, (sbi_slot){weight_name, SBI_SLOT_ONES, 1, {s->inputs}});
    sbi_plan_add(plan, s->bias && !s->block.rms_norm,
                 (sbi_slot){bias_name, SBI_SLOT_ZEROS, 1, {s->inputs}});
}

#define NAMES(part) part ".weight", part ".bias"

static sb_status plan_block(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(check(s));
    const sizes n = sizes_of(s);
    plan_norm(plan, NAMES("norm1"), s);
    sbi_plan_linear(plan, NAMES("q_proj"), n.width, n.width, s->bias);
    sbi_plan_linear(plan, NAMES("k_proj"), n.width, n.kv_heads * n.dim, s->bias);
    sbi_plan_linear(plan, NAMES("v_proj"), n.width, n.kv_heads * n.dim, s->bias);
    sbi_plan_linear(plan, NAMES("out_proj"), n.width, n.width, s->bias);
    plan_norm(plan, NAMES("norm2"), s);
    sbi_plan_linear(plan, NAMES("linear1"), n.width, n.hidden, s->bias);
    sbi_plan_linear(plan, NAMES("linear2"), n.hidden, n.width, s->bias);
    return SB_OK;
}

static sb_status norm(sb_context *context, sb_tensor **out, const sb_tensor *x,
                      const sbi_layer_pass *pass, int slot) {
    const sb_block_options *block = &pass->settings->block;
    const sb_norm_options options = {sizeof options, pass->settings->eps};
    sb_tensor *const *t = pass->tensors + slot;
    return block->rms_norm ? sb_rms_norm(context, out, x, t[0], &options)
                           : sb_layer_norm(context, out, x, t[0], t[1], &options);
}

static sb_status linear(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        const sbi_layer_pass *pass, int slot) {
    return sb_linear(context, out, x, pass->tensors[slot], pass->tensors[slot + 1]);
}

/* A projection of x (..., time, width), as (..., heads, time, dim). */
static sb_status project(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                         const sbi_layer_pass *pass, int slot) {
    const sb_block_options *block = &pass->settings->block;
    const sizes n = sizes_of(pass->settings);
    const int ndim = x->view.ndim;
    int64_t shape[SB_MAX_DIMS];
    memcpy(shape, x->view.shape, sizeof shape);
    shape[ndim - 1] = slot == Q_PROJ ? n.heads : n.kv_heads;
    shape[ndim] = n.dim;
    SBI_LET(scope, rows, linear, x, pass, slot);
    SBI_LET(scope, split, sb_reshape, rows, ndim + 1, shape);
    if (!block->rotary || slot == V_PROJ) {
        return sb_transpose(scope->context, out, split, -3, -2);
    }
    SBI_LET(scope, heads, sb_transpose, split, -3, -2);
    const sb_rotary_options options = {sizeof options, .positions = pass->options.positions,
                                       .base = block->rotary_base};
    return sb_rotary(scope->context, out, heads, &options);
}

static sb_status heads_of(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sbi_layer_pass *pass, int slot) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, project(&scope, out, x, pass, slot));
}

static sb_status attend(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                        const sbi_layer_pass *pass) {
    const sb_tensor *mask = pass->options.mask;
    const bool adds = mask && sbi_dtype_is_float(mask->view.dtype);
    const sb_attention_options options = {sizeof options, .mask = adds ? NULL : mask,
                                          .bias = adds ? mask : NULL,
                                          .causal = pass->settings->block.causal};
    SBI_LET(scope, normed, norm, x, pass, NORM1);
    SBI_LET(scope, q, heads_of, normed, pass, Q_PROJ);
    SBI_LET(scope, k, heads_of, normed, pass, K_PROJ);
    SBI_LET(scope, v, heads_of, normed, pass, V_PROJ);
    SBI_LET(scope, heads, sb_attention, q, k, v, &options);
    SBI_LET(scope, split, sb_transpose, heads, -3, -2);
    SBI_LET(scope, merged, sb_reshape, split, x->view.ndim, x->view.shape);
    return linear(scope->context, out, merged, pass, OUT_PROJ);
}

static sb_status feed_forward(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                              const sbi_layer_pass *pass) {
    sb_unary *gelu = pass->settings->block.tanh_gelu ? sb_gelu_tanh : sb_gelu;
    SBI_LET(scope, normed, norm, x, pass, NORM2);
    SBI_LET(scope, hidden, linear, normed, pass, LINEAR1);
    SBI_LET(scope, active, gelu, hidden);
    return linear(scope->context, out, active, pass, LINEAR2);
}

typedef sb_status branch(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                         const sbi_layer_pass *pass);

static bool drops(const sbi_layer_pass *pass) {
    return pass->options.training && pass->settings->block.dropout > 0;
}

/* x + dropout(f(x)). Each step lets go of what the last one made. */
static sb_status residual(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sbi_layer_pass *pass, branch *f) {
    sb_tensor *y = NULL;
    sbi_scope scope = {.context = context};
    sb_status status = sbi_scope_end(&scope, f(&scope, &y, x, pass));
    if (status == SB_OK && drops(pass)) {
        sb_tensor *whole = y;
        y = NULL;
        status =
            sb_dropout(context, &y, pass->options.generator, whole, pass->settings->block.dropout);
        sb_tensor_release(whole);
    }
    status = status == SB_OK ? sb_add(context, out, x, y) : status;
    sb_tensor_release(y);
    return status;
}

static sb_status block(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                       const sbi_layer_pass *pass) {
    const sbi_layer_settings *s = pass->settings;
    const sbi_view *view = &x->view;
    if (view->ndim < 2 || view->ndim == SB_MAX_DIMS || view->shape[view->ndim - 1] != s->inputs) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: x has shape %s, but must be (..., time, %" PRId64
                        ") with under %d axes",
                        s->kind->name, SBI_SHAPE(view), s->inputs, SB_MAX_DIMS);
    }
    if (drops(pass) && !pass->options.generator) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: dropout is %g, so training needs a generator",
                        s->kind->name, s->block.dropout);
    }
    SBI_LET(scope, attended, residual, x, pass, attend);
    return residual(scope->context, out, attended, pass, feed_forward);
}

const sbi_layer_kind sbi_block_layer = {"TransformerBlock", plan_block, block};

sb_status sb_layer_transformer_block(sb_context *context, sb_layer **out, sb_generator *generator,
                                     int64_t width, int64_t heads,
                                     const sb_block_options *options) {
    sbi_layer_settings s = {&sbi_block_layer, width, heads, .block = {0}};
    SBI_TRY(sbi_options_read(&s.block, sizeof s.block, SBI_SIZE_THROUGH(sb_block_options, no_bias),
                             options));
    s.bias = !s.block.no_bias;
    s.eps = sbi_layer_eps(s.block.eps, s.block.rms_norm);
    return sbi_layer_create(context, out, generator, &s);
}
