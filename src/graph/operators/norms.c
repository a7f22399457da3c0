/* Normalisation. Statistics are float32, whatever stash_type asks for. */
#include "samebits/norm.h"

#include "graph/operators/recipe.h"
#include "graph/operators/reductions.h"
#include "ops/group_norm.h"

static float epsilon(const sbi_work *w) {
    return sbi_attribute_float(w->node, "epsilon", 1e-5f);
}

static sb_status plain_variance(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                const sb_reduce_options *options) {
    return sb_var(context, out, x, 0, options);
}

/* Whether a parameter is the same for every row that starts at `axis`. */
static bool is_shared(sbi_ref parameter, int ndim, int axis) {
    return !parameter || sbi_volume(&parameter->view, 0, parameter->view.ndim - (ndim - axis)) == 1;
}

static sbi_ref for_a_row(sbi_work *w, sbi_ref parameter, const sbi_view *x, int axis) {
    const int count = x->ndim - axis;
    if (!parameter || sbi_view_has_shape(&parameter->view, count, x->shape + axis)) {
        return parameter;
    }
    const int extra = (int)sbi_max(0, parameter->view.ndim - count);
    parameter =
        DO(w, sb_reshape, parameter, parameter->view.ndim - extra, parameter->view.shape + extra);
    return DO(w, sb_broadcast_to, parameter, count, x->shape + axis);
}

static sbi_ref scaled_and_shifted(sbi_work *w, sbi_ref y, sbi_ref scale, sbi_ref bias) {
    NEED_MADE(w, y);
    const sbi_view *shape = &y->view;
    y = DO(w, sb_multiply, y, DO(w, sb_broadcast_to, scale, shape->ndim, shape->shape));
    return bias ? DO(w, sb_add, y, DO(w, sb_broadcast_to, bias, shape->ndim, shape->shape)) : y;
}

enum {
    LAYER,
    RMS
};

static sbi_ref row_norm(sbi_work *w) {
    const sbi_ref x = w->in[0];
    const int ndim = x->view.ndim;
    int axis;
    NEED(w, sbi_axis(w, -1, ndim, &axis));
    if (sbi_node_wants(w->run, 1)) {
        sbi_give(w, 1, sbi_reduced(w, sb_mean, x, axis, ndim, true));
    }
    if (sbi_node_wants(w->run, 2)) {
        const sbi_ref spread = sbi_reduced(w, plain_variance, x, axis, ndim, true);
        sbi_give(w, 2, DO(w, sb_rsqrt, DO(w, sb_add, spread, sbi_real(w, epsilon(w)))));
    }
    const bool shared = is_shared(w->in[1], ndim, axis) && is_shared(w->in[2], ndim, axis);
    const sbi_ref scale = shared ? for_a_row(w, w->in[1], &x->view, axis) : NULL;
    const sbi_ref bias = shared ? for_a_row(w, w->in[2], &x->view, axis) : NULL;
    const sb_norm_options options = {sizeof options, epsilon(w), ndim - axis};
    const bool is_rms = sbi_recipe_of(w)->variant == RMS;
    sbi_ref y = is_rms ? DO(w, sb_rms_norm, x, scale, &options)
                       : DO(w, sb_layer_norm, x, scale, bias, &options);
    y = shared ? y : scaled_and_shifted(w, y, w->in[1], w->in[2]);
    return sbi_typed(w, y, w->in[is_rms]->view.dtype);
}

static sb_status check_channels(const sbi_view *x) {
    if (x->ndim < 2) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the input has shape %s, but must be (batch, channels, ...)", SBI_SHAPE(x));
    }
    return SB_OK;
}

/* Before opset 21, GroupNormalization has a scale and a bias for each group, not each channel. */
static sbi_ref for_channels(sbi_work *w, sbi_ref parameter, int64_t groups, int64_t channels) {
    if (w->node->opset >= 21 || groups == channels || channels % groups != 0) {
        return parameter;
    }
    const int64_t shape[] = {groups, channels / groups};
    return RESHAPED(w, DO(w, sb_broadcast_to, RESHAPED(w, parameter, groups, 1), 2, shape),
                    channels);
}

static sbi_ref group_norm(sbi_work *w) {
    NEED(w, check_channels(&w->in[0]->view));
    const int64_t channels = w->in[0]->view.shape[1];
    const int64_t groups = sbi_attribute_int(w->node, "num_groups", sbi_max(channels, 1));
    return DO(w, sbi_group_norm, w->in[0], for_channels(w, w->in[1], groups, channels),
              for_channels(w, w->in[2], groups, channels), groups, epsilon(w));
}

static void give_running(sbi_work *w, size_t output, sbi_ref batch) {
    const sbi_ref old = w->in[2 + output];
    const float momentum = sbi_attribute_float(w->node, "momentum", 0.9f);
    const sbi_ref moved = DO(w, sb_add, DO(w, sb_multiply, old, sbi_real(w, momentum)),
                             DO(w, sb_multiply, batch, sbi_real(w, 1 - momentum)));
    sbi_give(w, output, sbi_typed(w, moved, old->view.dtype));
}

static sbi_ref batch_norm(sbi_work *w) {
    const sbi_ref x = w->in[0];
    NEED(w, check_channels(&x->view));
    sbi_ref mean = sbi_typed(w, w->in[3], SB_FLOAT32), spread = sbi_typed(w, w->in[4], SB_FLOAT32);
    if (sbi_flag(w, "training_mode")) {
        static const int axes[] = {0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        const sb_reduce_options others = {sizeof others, axes, x->view.ndim - 1, false};
        mean = DO(w, sb_mean, x, &others);
        spread = DO(w, plain_variance, x, &others);
        give_running(w, 1, mean);
        give_running(w, 2, spread);
    }
    const sb_batch_norm_options options = {sizeof options, epsilon(w), 0, false};
    /* In evaluation it only reads the statistics. */
    return DO(w, sb_batch_norm, x, (sb_tensor *)mean, (sb_tensor *)spread, w->in[1], w->in[2],
              &options);
}

static sb_status check_batch_norm(const sbi_onnx_node *node) {
    for (size_t i = 1; i < node->output_count; i++) {
        if (node->outputs[i][0] && !sbi_attribute_int(node, "training_mode", 0)) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                            "it gives statistics only with training_mode, from opset 14");
        }
    }
    return SB_OK;
}

static sbi_ref mean_variance_norm(sbi_work *w) {
    const sbi_ref x = w->in[0];
    sbi_ints given;
    NEED(w, sbi_attribute_ints(w->node, "axes", &given));
    if (!given.given) {
        given = (sbi_ints){true, 3, {0, 2, 3}};
    }
    int axes[SBI_INTS_ROOM];
    NEED(w, sbi_axes_check(&given, x->view.ndim, axes));
    const sb_reduce_options options = {sizeof options, given.count ? axes : NULL, given.count,
                                       true};
    const sbi_ref deviation = DO(w, sb_std, x, 0, &options);
    return DO(w, sb_divide, DO(w, sb_subtract, x, DO(w, sb_mean, x, &options)),
              DO(w, sb_add, deviation, sbi_setting(w, "epsilon", 1e-9f)));
}

static sbi_ref lp_norm(sbi_work *w) {
    const sbi_ref x = w->in[0];
    int axis;
    NEED(w, sbi_axis(w, -1, x->view.ndim, &axis));
    const sb_reduce_options options = {sizeof options, &axis, 1, true};
    const sbi_ref norm =
        DO(w, sb_vector_norm, x, (float)sbi_attribute_int(w->node, "p", 2), &options);
    return DO(w, sb_where, norm, DO(w, sb_divide, x, norm), norm);
}

/* The sum runs along a view in which a new axis steps through each channel's neighbours. */
static sbi_ref local_response_norm(sbi_work *w) {
    const sbi_ref x = w->in[0];
    NEED(w, check_channels(&x->view));
    const int64_t size = sbi_attribute_int(w->node, "size", 1), channels = x->view.shape[1];
    const int64_t widths[2 * SB_MAX_DIMS] = {0, 0, sbi_min((size - 1) / 2, channels),
                                             sbi_min(size / 2, channels)};
    const sbi_ref squares =
        sbi_unsqueezed(w, DO(w, sb_pad, DO(w, sb_multiply, x, x), NULL, widths), 1);
    NEED_MADE(w, squares);
    sbi_view near = squares->view;
    near.shape[1] = widths[2] + widths[3] + 1;
    near.strides[1] = near.strides[2];
    near.shape[2] = channels;
    const sbi_ref total = sbi_reduced(w, sb_sum, sbi_viewed(w, squares, &near), 1, 2, false);
    const sbi_ref share = sbi_real(w, sbi_attribute_float(w->node, "alpha", 1e-4f) / (float)size);
    const sbi_ref base = DO(w, sb_add, DO(w, sb_multiply, total, share), sbi_setting(w, "bias", 1));
    return DO(w, sb_divide, x, DO(w, sb_pow, base, sbi_setting(w, "beta", 0.75f)));
}

#define ROWS                                                                                       \
    row_norm, .takes = FLOATS, .own_type = true, .apart = FROM(1),                                 \
              ATTRIBUTES("axis:i epsilon:f stash_type:i")

static const sbi_recipe recipes[] = {
    OPERATOR("LayerNormalization", 17, 2, 3, 3, ROWS, .variant = LAYER),
    OPERATOR("RMSNormalization", 23, 2, 2, 1, ROWS, .variant = RMS),
    OPERATOR("InstanceNormalization", 6, 3, 3, 1, group_norm, .takes = FLOATS,
             ATTRIBUTES("epsilon:f")),
    OPERATOR("GroupNormalization", 18, 3, 3, 1, group_norm, .takes = FLOATS,
             ATTRIBUTES("epsilon:f num_groups:i! stash_type:i"), .rules = "num_groups=1.."),
    OPERATOR("BatchNormalization", 7, 5, 5, 5, batch_norm, .takes = FLOATS, .apart = FROM(1),
             ATTRIBUTES("epsilon:f momentum:f spatial:i training_mode:i"), .rules = "spatial=1..1",
             .check = check_batch_norm),
    OPERATOR("MeanVarianceNormalization", 9, 1, 1, 1, mean_variance_norm, .takes = FLOATS,
             ATTRIBUTES("axes:I epsilon:f")),
    OPERATOR("LpNormalization", 1, 1, 1, 1, lp_norm, .takes = FLOATS, ATTRIBUTES("axis:i p:i"),
             .rules = "p=1..2"),
    OPERATOR("LRN", 1, 1, 1, 1, local_response_norm, .takes = FLOATS,
             ATTRIBUTES("alpha:f beta:f bias:f size:i!"), .rules = "size=1.."),
};

FAMILY(norm, recipes);
