/* Padding, and cropping, which comes first. */
#include "graph/operators/recipe.h"
#include "ops/ranges.h"
#include "samebits/index.h"

enum {
    CONSTANT,
    REFLECT,
    EDGE,
    WRAP
};

#define WIDEST ((int64_t)1 << 56)

/* Takes off what the negative widths ask for, and leaves in them what is still to be added. */
static sbi_ref cropped(sbi_work *w, sbi_ref x, int64_t *widths) {
    for (int axis = 0; x && axis < x->view.ndim; axis++) {
        int64_t *pair = &widths[(size_t)axis * 2];
        const int64_t size = x->view.shape[axis];
        EXPECT(w,
               pair[0] > -WIDEST && pair[0] < WIDEST && pair[1] > -WIDEST && pair[1] < WIDEST &&
                   size + pair[0] + pair[1] >= 0,
               "axis %d has %" PRId64 " elements, so its pads can't be %" PRId64 " and %" PRId64,
               axis, size, pair[0], pair[1]);
        if (pair[0] >= 0 && pair[1] >= 0) {
            continue;
        }
        const int64_t total = size + pair[0] + pair[1], start = sbi_max(0, -pair[0]);
        const int64_t kept = sbi_max(0, size - start + sbi_min(0, pair[1]));
        x = sbi_part(w, x, axis, start, start + kept);
        pair[0] = kept ? sbi_max(0, pair[0]) : 0;
        pair[1] = total - kept - pair[0];
    }
    return x;
}

/* Which element each place of the padded axis repeats. */
static sbi_ref sources(sbi_work *w, int mode, int64_t size, const int64_t *pair) {
    const sbi_ref at = DO(w, sbi_integer_range, size + pair[0] + pair[1], -pair[0], 1);
    const sbi_ref last = sbi_whole(w, size - 1);
    if (mode == EDGE) {
        return DO(w, sb_clamp, at, sbi_whole(w, 0), last);
    }
    if (mode == WRAP) {
        return DO(w, sb_remainder, at, sbi_whole(w, size));
    }
    const sbi_ref phase = DO(w, sb_remainder, at, sbi_whole(w, 2 * (size - 1)));
    return DO(w, sb_subtract, last, DO(w, sb_abs, DO(w, sb_subtract, phase, last)));
}

static sbi_ref padded(sbi_work *w, int mode, sbi_ref value, int64_t *widths) {
    sbi_ref x = cropped(w, w->in[0], widths);
    if (mode == CONSTANT) {
        return DO(w, sb_pad, x, value, widths);
    }
    for (int axis = w->in[0]->view.ndim - 1; x && axis >= 0; axis--) {
        const int64_t *pair = &widths[(size_t)axis * 2], size = x->view.shape[axis];
        if (pair[0] || pair[1]) {
            EXPECT(w, size > 0, "axis %d is empty, so only a constant can pad it", axis);
            x = DO(w, sb_take, x, sources(w, mode, size, pair), axis);
        }
    }
    return x;
}

/* The axes that are listed, or else all. */
static sb_status chosen_axes(const sbi_work *w, sbi_ints *given, int *axes) {
    const int ndim = w->in[0]->view.ndim;
    SBI_TRY(sbi_list(w, 3, "axes", given));
    for (; !given->given && given->count < ndim; given->count++) {
        given->at[given->count] = given->count;
    }
    return sbi_axes_check(given, ndim, axes);
}

static sbi_ref pad(sbi_work *w) {
    sbi_ints pads, given;
    int axes[SBI_INTS_ROOM] = {0};
    NEED(w, sbi_list(w, 1, "pads", &pads));
    NEED(w, chosen_axes(w, &given, axes));
    EXPECT(w, pads.count == 2 * given.count, "there are %d pads, but %d axes need two each",
           pads.count, given.count);
    int64_t widths[2 * SB_MAX_DIMS] = {0};
    for (int i = 0; i < given.count; i++) {
        widths[(size_t)axes[i] * 2] = pads.at[i];
        widths[(size_t)axes[i] * 2 + 1] = pads.at[given.count + i];
    }
    const sbi_ref value = w->in[2] && sb_tensor_count(w->in[2]) ? w->in[2]
                          : sbi_attribute(w->node, "value")     ? sbi_setting(w, "value", 0)
                                                                : NULL;
    return padded(w, sbi_choice_of(w, "mode"), value, widths);
}

static sbi_ref center_crop_pad(sbi_work *w) {
    sbi_ints sizes, given;
    int axes[SBI_INTS_ROOM] = {0};
    NEED(w, sbi_node_ints(w->run, 1, &sizes));
    NEED(w, chosen_axes(w, &given, axes));
    EXPECT(w, sizes.count == given.count, "there are %d sizes for %d axes", sizes.count,
           given.count);
    int64_t widths[2 * SB_MAX_DIMS] = {0};
    for (int i = 0; i < given.count; i++) {
        EXPECT(w, sizes.at[i] >= 0, "a size is %" PRId64 ", but can't be negative", sizes.at[i]);
        const int64_t more = sizes.at[i] - w->in[0]->view.shape[axes[i]];
        widths[(size_t)axes[i] * 2] = more / 2;
        widths[(size_t)axes[i] * 2 + 1] = more - more / 2;
    }
    return padded(w, CONSTANT, NULL, widths);
}

#define MODES .rules = "mode=constant|reflect|edge|wrap"

static const sbi_recipe recipes[] = {
    OPERATOR("Pad", 2, 1, 1, 1, pad, ATTRIBUTES("mode:s pads:I! value:f"), MODES),
    OPERATOR("Pad", 11, 2, 4, 1, pad, ATTRIBUTES("mode:s"), MODES,
             READS(SBI_INPUT_BIT(1) | SBI_INPUT_BIT(3))),
    OPERATOR("CenterCropPad", 18, 2, 2, 1, center_crop_pad, ATTRIBUTES("axes:I"), READS(FROM(1))),
};

FAMILY(pad, recipes);
