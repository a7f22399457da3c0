/* Operators that read a shape, or give the same elements another. */
#include "graph/operators/recipe.h"
#include "ops/axes.h"

static sbi_ref identity(sbi_work *w) {
    return w->in[0];
}

static sbi_ref host_integers(sbi_work *w, int ndim, const int64_t *count, const int64_t *values) {
    return sbi_keep(w, sbi_node_host_tensor(w->run, &w->fresh, SB_INT64, ndim, count, values));
}

static int64_t clamped_axis(int64_t axis, int ndim) {
    return sbi_max(0, sbi_min(ndim, axis < 0 ? axis + ndim : axis));
}

static sbi_ref shape(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    const int64_t start = clamped_axis(sbi_attribute_int(w->node, "start", 0), x->ndim);
    const int64_t end = clamped_axis(sbi_attribute_int(w->node, "end", x->ndim), x->ndim);
    return host_integers(w, 1, &(int64_t){sbi_max(0, end - start)}, x->shape + start);
}

static sbi_ref size(sbi_work *w) {
    return host_integers(w, 0, NULL, &(int64_t){sb_tensor_count(w->in[0])});
}

static sbi_ref reshape(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    sbi_ints to;
    NEED(w, sbi_node_ints(w->run, 1, &to));
    for (int axis = 0; axis < to.count; axis++) {
        if (to.at[axis] == 0 && !sbi_flag(w, "allowzero")) {
            EXPECT(w, axis < x->ndim, "size %d is 0, which copies the input's, but its shape is %s",
                   axis, SBI_SHAPE(x));
            to.at[axis] = x->shape[axis];
        }
    }
    return DO(w, sb_reshape, w->in[0], to.count, to.at);
}

static sbi_ref flatten(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    int axis = x->ndim;
    if (sbi_attribute_int(w->node, "axis", 1) != x->ndim) {
        NEED(w, sbi_axis(w, 1, x->ndim, &axis));
    }
    return RESHAPED(w, w->in[0], sbi_volume(x, 0, axis), sbi_volume(x, axis, x->ndim));
}

static sbi_ref squeeze(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    sbi_ints given;
    NEED(w, sbi_list(w, 1, "axes", &given));
    uint32_t dropped = given.count ? 0 : ~0u;
    for (int i = 0, axis; i < given.count; i++) {
        NEED(w, sbi_node_axis(given.at[i], x->ndim, &axis));
        EXPECT(w, x->shape[axis] == 1, "axis %d of shape %s must have size 1", axis, SBI_SHAPE(x));
        dropped |= 1u << axis;
    }
    sbi_view view = *x;
    view.ndim = 0;
    for (int axis = 0; axis < x->ndim; axis++) {
        if (x->shape[axis] != 1 || !(dropped >> axis & 1)) {
            view.shape[view.ndim] = x->shape[axis];
            view.strides[view.ndim++] = x->strides[axis];
        }
    }
    return sbi_viewed(w, w->in[0], &view);
}

static sbi_ref unsqueeze(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    sbi_ints given;
    NEED(w, sbi_list(w, 1, "axes", &given));
    const int ndim = x->ndim + given.count;
    EXPECT(w, ndim <= SB_MAX_DIMS, "a tensor has at most %d axes, not %d", SB_MAX_DIMS, ndim);
    int axes[SBI_INTS_ROOM];
    NEED(w, sbi_axes_check(&given, ndim, axes));
    int64_t sizes[SB_MAX_DIMS] = {0};
    for (int i = 0; i < given.count; i++) {
        sizes[axes[i]] = 1;
    }
    for (int axis = 0, own = 0; axis < ndim; axis++) {
        sizes[axis] = sizes[axis] ? 1 : x->shape[own++];
    }
    return DO(w, sb_reshape, w->in[0], ndim, sizes);
}

static sbi_ref transpose(sbi_work *w) {
    const int ndim = w->in[0]->view.ndim;
    sbi_ints given;
    NEED(w, sbi_attribute_ints(w->node, "perm", &given));
    const int count = given.given ? given.count : ndim;
    int axes[SBI_INTS_ROOM];
    for (int i = 0; i < count; i++) {
        axes[i] = given.given ? (int)given.at[i] : ndim - 1 - i;
    }
    return DO(w, sb_permute, w->in[0], count, axes);
}

static sbi_ref expand(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    sbi_ints to;
    NEED(w, sbi_node_ints(w->run, 1, &to));
    EXPECT(w, to.count <= SB_MAX_DIMS, "a tensor has at most %d axes", SB_MAX_DIMS);
    sbi_view both = {.ndim = to.count};
    for (int axis = 0; axis < to.count; axis++) {
        both.shape[axis] = to.at[axis];
    }
    EXPECT(w, sbi_broadcast_join(&both, x), "shape %s can't be broadcast with %s", SBI_SHAPE(x),
           sbi_shape_text(to.count, to.at).text);
    return DO(w, sb_broadcast_to, w->in[0], both.ndim, both.shape);
}

/* Each axis in turn gets a repeating one before it, and the two are merged. */
static sbi_ref tile(sbi_work *w) {
    sbi_ref x = w->in[0];
    sbi_ints repeats;
    NEED(w, sbi_node_ints(w->run, 1, &repeats));
    EXPECT(w, repeats.count == x->view.ndim, "there are %d repeats, but the input has shape %s",
           repeats.count, SBI_SHAPE(&x->view));
    for (int axis = repeats.count - 1; x && axis >= 0; axis--) {
        if (repeats.at[axis] == 1) {
            continue;
        }
        sbi_view merged = x->view;
        x = sbi_unsqueezed(w, x, axis);
        NEED_MADE(w, x);
        sbi_view wide = x->view;
        wide.shape[axis] = repeats.at[axis];
        x = DO(w, sb_broadcast_to, x, wide.ndim, wide.shape);
        NEED_MADE(w, x);
        merged.shape[axis] *= repeats.at[axis];
        x = DO(w, sb_reshape, x, merged.ndim, merged.shape);
    }
    return x;
}

enum {
    DCR,
    CRD
};

static sbi_ref depth_to_space(sbi_work *w) {
    const sbi_ref x = w->in[0];
    const int64_t *s = x->view.shape, b = sbi_attribute_int(w->node, "blocksize", 1);
    EXPECT(w, x->view.ndim == 4 && s[1] % (b * b) == 0,
           "the input has shape %s, but must have 4 axes and channels that blocksize^2 divides",
           SBI_SHAPE(&x->view));
    const int64_t c = s[1] / (b * b);
    const sbi_ref blocks =
        sbi_choice_of(w, "mode") == DCR
            ? PERMUTED(w, RESHAPED(w, x, s[0], b, b, c, s[2], s[3]), 0, 3, 4, 1, 5, 2)
            : PERMUTED(w, RESHAPED(w, x, s[0], c, b, b, s[2], s[3]), 0, 1, 4, 2, 5, 3);
    return blocks ? RESHAPED(w, blocks, s[0], c, s[2] * b, s[3] * b) : NULL;
}

static sbi_ref space_to_depth(sbi_work *w) {
    const sbi_ref x = w->in[0];
    const int64_t *s = x->view.shape, b = sbi_attribute_int(w->node, "blocksize", 1);
    EXPECT(w, x->view.ndim == 4 && s[2] % b == 0 && s[3] % b == 0,
           "the input has shape %s, but must have 4 axes, the last two divisible by blocksize",
           SBI_SHAPE(&x->view));
    const sbi_ref cut = RESHAPED(w, x, s[0], s[1], s[2] / b, b, s[3] / b, b);
    const sbi_ref blocks = sbi_choice_of(w, "mode") == DCR ? PERMUTED(w, cut, 0, 3, 5, 1, 2, 4)
                                                           : PERMUTED(w, cut, 0, 1, 3, 5, 2, 4);
    return blocks ? RESHAPED(w, blocks, s[0], s[1] * b * b, s[2] / b, s[3] / b) : NULL;
}

#define BLOCKS ATTRIBUTES("blocksize:i! mode:s"), .rules = "blocksize=1.. mode=DCR|CRD"

static const sbi_recipe recipes[] = {
    OPERATOR("Identity", 1, 1, 1, 1, identity),
    OPERATOR("Shape", 1, 1, 1, 1, shape, READS(FROM(0)), ATTRIBUTES("start:i end:i")),
    OPERATOR("Size", 1, 1, 1, 1, size, READS(FROM(0))),
    OPERATOR("Reshape", 5, 2, 2, 1, reshape, READS(FROM(1)), ATTRIBUTES("allowzero:i")),
    OPERATOR("Flatten", 1, 1, 1, 1, flatten, ATTRIBUTES("axis:i")),
    OPERATOR("Squeeze", 1, 1, 1, 1, squeeze, ATTRIBUTES("axes:I")),
    OPERATOR("Squeeze", 13, 1, 2, 1, squeeze, READS(FROM(1))),
    OPERATOR("Unsqueeze", 1, 1, 1, 1, unsqueeze, ATTRIBUTES("axes:I!")),
    OPERATOR("Unsqueeze", 13, 2, 2, 1, unsqueeze, READS(FROM(1))),
    OPERATOR("Transpose", 1, 1, 1, 1, transpose, ATTRIBUTES("perm:I"), .rules = "perm=0..15"),
    OPERATOR("Expand", 8, 2, 2, 1, expand, READS(FROM(1))),
    OPERATOR("Tile", 6, 2, 2, 1, tile, READS(FROM(1))),
    OPERATOR("DepthToSpace", 1, 1, 1, 1, depth_to_space, BLOCKS),
    OPERATOR("SpaceToDepth", 1, 1, 1, 1, space_to_depth, BLOCKS),
};

FAMILY(shape, recipes);
