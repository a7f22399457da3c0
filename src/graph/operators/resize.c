/* Resize and Upsample: each axis's size, and where its elements lie in the input. */
#include "ops/resize.h"

#include "graph/operators/recipe.h"

enum {
    NEAREST,
    LINEAR,
    CUBIC
};

enum {
    HALF_PIXEL,
    SYMMETRIC,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    CROP,
    TF_HALF_PIXEL
};

enum {
    STRETCH,
    NOT_LARGER,
    NOT_SMALLER
};

/* The scale is over / under. `start` and `end` are the region of interest. */
typedef struct axis_plan {
    bool listed;
    int64_t from, to;
    double over, under, start, end;
} axis_plan;

#define LONGEST 0x1p48

/* A scale that is the sizes' quotient in float32, as 1.1 is for 10 to 11, stands for it exactly. */
static sb_status apply_scale(axis_plan *a, float scale) {
    const float size = scale * (float)a->from;
    if (!(scale > 0 && size < LONGEST)) {
        return SBI_FAIL(SB_ERROR_VALUE, "a scale is %g, but must be positive and not huge", scale);
    }
    a->to = scale == 1 ? a->from : (int64_t)size;
    const bool exact = a->from > 0 && (float)a->to / (float)a->from == scale;
    a->over = exact ? (double)a->to : scale;
    a->under = exact ? (double)a->from : 1;
    return SB_OK;
}

static sb_status apply_sizes(axis_plan *plans, const int *axes, const sbi_ints *sizes, int policy) {
    axis_plan best = {0};
    for (int i = 0; i < sizes->count; i++) {
        axis_plan *a = &plans[axes[i]];
        a->to = sizes->at[i];
        if (a->to < 0 || (double)a->to >= LONGEST || (a->from == 0 && (a->to || policy))) {
            return SBI_FAIL(SB_ERROR_VALUE, "an axis of %" PRId64 " can't be resized to %" PRId64,
                            a->from, a->to);
        }
        a->over = (double)a->to;
        a->under = (double)a->from;
        if (i == 0 || (a->over * best.under < best.over * a->under) == (policy == NOT_LARGER)) {
            best = *a;
        }
    }
    for (int i = 0; policy != STRETCH && i < sizes->count; i++) {
        axis_plan *a = &plans[axes[i]];
        const double size = (double)a->from * best.over / best.under + 0.5;
        a->to = (int64_t)(size < LONGEST ? size : LONGEST);
        a->over = best.over;
        a->under = best.under;
    }
    return SB_OK;
}

static sb_status read_scales(const sbi_work *w, float *scales, int *count) {
    const sbi_onnx_attribute *listed = sbi_attribute(w->node, "scales");
    if (!listed) {
        return sbi_node_floats(w->run, w->run->op->since < 11 ? 1 : 2, scales, SB_MAX_DIMS, count);
    }
    for (*count = 0; (size_t)*count < listed->count && *count <= SB_MAX_DIMS; ++*count) {
        scales[*count] = listed->floats[*count];
    }
    return SB_OK;
}

static sb_status make_plans(const sbi_work *w, axis_plan *plans, int transform) {
    const sbi_view *x = &w->in[0]->view;
    sbi_ints given, sizes;
    int axes[SBI_INTS_ROOM], scale_count, roi_count = 0;
    float scales[SB_MAX_DIMS + 1], roi[SBI_INTS_ROOM];
    SBI_TRY(sbi_attribute_ints(w->node, "axes", &given));
    for (const bool all = given.count == 0; all && given.count < x->ndim; given.count++) {
        given.at[given.count] = given.count;
    }
    SBI_TRY(sbi_axes_check(&given, x->ndim, axes));
    SBI_TRY(read_scales(w, scales, &scale_count));
    SBI_TRY(sbi_node_ints(w->run, 3, &sizes));
    if (transform == CROP) {
        SBI_TRY(sbi_node_floats(w->run, 1, roi, SBI_INTS_ROOM, &roi_count));
    }
    const int n = given.count;
    if ((scale_count && sizes.count) || scale_count + sizes.count != n ||
        (roi_count && roi_count != 2 * n)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "there are %d scales, %d sizes and %d bounds of a region, but "
                        "each of %d axes needs a scale or a size, and no bounds or two",
                        scale_count, sizes.count, roi_count, n);
    }
    for (int i = 0; i < n; i++) {
        plans[axes[i]] = (axis_plan){true, x->shape[axes[i]], .start = roi_count ? roi[i] : 0,
                                     .end = roi_count ? roi[n + i] : 1};
        if (scale_count) {
            SBI_TRY(apply_scale(&plans[axes[i]], scales[i]));
        }
    }
    return apply_sizes(plans, axes, &sizes, sbi_choice_of(w, "keep_aspect_ratio_policy"));
}

static void set_positions(sbi_resizing *how, const axis_plan *a, int transform) {
    const double from = (double)a->from, to = (double)a->to;
    const bool centred = transform <= PYTORCH_HALF_PIXEL;
    how->size = a->to;
    how->shift = centred || transform == TF_HALF_PIXEL ? 0.5 : 0;
    how->numerator = a->under;
    how->denominator = a->over;
    how->offset = centred ? -0.5 : 0;
    if (transform == SYMMETRIC) {
        how->offset += (from - to * a->under / a->over) / 2;
    } else if (transform == PYTORCH_HALF_PIXEL && a->to == 1) {
        how->denominator = how->offset = 0;
    } else if (transform == ALIGN_CORNERS || transform == CROP) {
        how->numerator = (a->end - a->start) * (from - 1);
        how->denominator = to - 1;
        how->offset =
            a->start * (from - 1) + (transform == CROP && a->to == 1 ? how->numerator / 2 : 0);
    }
}

/* Puts extrapolation_value at the positions outside the input, which lie at the two ends. */
static sbi_ref extrapolated(sbi_work *w, sbi_ref y, int axis, const sbi_resizing *how,
                            int64_t from) {
    NEED_MADE(w, y);
    int64_t first = how->size, end = how->size;
    for (int64_t i = 0; i < how->size; i++) {
        const double at =
            how->offset + (how->denominator ? (double)i * how->numerator / how->denominator : 0);
        if (at >= 0 && at <= (double)(from - 1)) {
            first = sbi_min(first, i);
            end = i + 1;
        }
    }
    int64_t widths[2 * SB_MAX_DIMS] = {0};
    widths[(size_t)axis * 2] = first;
    widths[(size_t)axis * 2 + 1] = how->size - end;
    return DO(w, sb_pad, sbi_part(w, y, axis, first, end), sbi_setting(w, "extrapolation_value", 0),
              widths);
}

/* Before opset 11, positions are asymmetric, and round down unless the axis shrinks. */
static sbi_resize_mode mode_for(const sbi_work *w, const axis_plan *a) {
    static const sbi_resize_mode nearest[] = {SBI_RESIZE_HALF_DOWN, SBI_RESIZE_HALF_UP,
                                              SBI_RESIZE_FLOOR, SBI_RESIZE_CEIL};
    const int mode = sbi_choice_of(w, "mode");
    if (mode != NEAREST) {
        return mode == LINEAR ? SBI_RESIZE_LINEAR : SBI_RESIZE_CUBIC;
    }
    if (w->run->op->since < 11) {
        return a->over < a->under ? SBI_RESIZE_CEIL : SBI_RESIZE_FLOOR;
    }
    return nearest[sbi_choice_of(w, "nearest_mode")];
}

static sbi_ref resize(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    const int transform =
        w->run->op->since < 11 ? ASYMMETRIC : sbi_choice_of(w, "coordinate_transformation_mode");
    const bool blends = sbi_choice_of(w, "mode") != NEAREST;
    if (blends) {
        NEED(w, sbi_input_takes(w, 0, NUMBERS));
    }
    axis_plan plans[SB_MAX_DIMS] = {0};
    NEED(w, make_plans(w, plans, transform));
    sbi_ref y = w->in[0];
    for (int axis = x->ndim - 1; axis >= 0; axis--) {
        const axis_plan *a = &plans[axis];
        if (!a->listed || (a->over == a->under && a->start == 0 && a->end == 1)) {
            continue;
        }
        sbi_resizing how = {.mode = mode_for(w, a),
                            .cubic = sbi_attribute_float(w->node, "cubic_coeff_a", -0.75f),
                            .antialias = blends && sbi_flag(w, "antialias"),
                            .exclude_outside = blends && sbi_flag(w, "exclude_outside")};
        set_positions(&how, a, transform);
        y = a->to ? DO(w, sbi_resize, y, axis, &how) : sbi_part(w, y, axis, 0, 0);
        y = transform == CROP && a->to ? extrapolated(w, y, axis, &how, a->from) : y;
    }
    const bool rounds = sbi_holds_floats(y) && !sbi_dtype_is_float(x->dtype);
    return sbi_typed(w, rounds ? DO(w, sb_round, y) : y, x->dtype);
}

#define OLD_MODES .rules = "mode=nearest|linear"

static const sbi_recipe recipes[] = {
    OPERATOR("Upsample", 7, 1, 1, 1, resize, ATTRIBUTES("mode:s scales:F!"), OLD_MODES),
    OPERATOR("Upsample", 9, 2, 2, 1, resize, ATTRIBUTES("mode:s"), READS(FROM(1)), OLD_MODES),
    OPERATOR("Resize", 10, 2, 2, 1, resize, ATTRIBUTES("mode:s"), READS(FROM(1)), OLD_MODES),
    OPERATOR("Resize", 11, 1, 4, 1, resize, READS(FROM(1)),
             ATTRIBUTES("antialias:i axes:I coordinate_transformation_mode:s cubic_coeff_a:f "
                        "exclude_outside:i extrapolation_value:f keep_aspect_ratio_policy:s mode:s "
                        "nearest_mode:s"),
             .rules = "mode=nearest|linear|cubic "
                      "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil "
                      "keep_aspect_ratio_policy=stretch|not_larger|not_smaller "
                      "coordinate_transformation_mode=half_pixel|half_pixel_symmetric|"
                      "pytorch_half_pixel|align_corners|asymmetric|tf_crop_and_resize|"
                      "tf_half_pixel_for_nn"),
};

FAMILY(resize, recipes);
