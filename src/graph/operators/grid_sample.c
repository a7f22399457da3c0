/* GridSample: interpolation at given points, one spatial axis inside another. */
#include "graph/operators/recipe.h"
#include "samebits/index.h"

enum {
    MOST_AXES = 3,
    MOST_TAPS = 4
};

enum {
    ZEROS,
    BORDER,
    REFLECTION
};

/* Along one axis. Each tensor is (batch, 1, points); `inside` and `weight` may be NULL. */
typedef struct tap {
    sbi_ref index, inside, weight;
} tap;

typedef struct sampling {
    sbi_ref planes;   /* (batch, channels, elements) */
    int64_t shape[3]; /* (batch, channels, points) */
    int ndim, count;
    tap taps[MOST_AXES][MOST_TAPS];
} sampling;

static sbi_ref times_plus(sbi_work *w, sbi_ref x, sbi_ref factor, float term) {
    return DO(w, sb_add, DO(w, sb_multiply, x, factor), sbi_real(w, term));
}

/* The weight of a tap at the distance d, for the slope -0.75. */
static sbi_ref cubic(sbi_work *w, sbi_ref d, bool is_near) {
    const sbi_ref first =
        times_plus(w, d, sbi_real(w, is_near ? 1.25f : -0.75f), is_near ? -2.25f : 3.75f);
    return times_plus(w, times_plus(w, first, d, is_near ? 0 : -6), d, is_near ? 1 : 3);
}

/* Mirrors about the outer elements' centres if the corners are aligned, and else their edges. */
static sbi_ref reflected(sbi_work *w, sbi_ref at, int64_t size) {
    const int64_t edge = !sbi_flag(w, "align_corners"), period = 2 * (size - 1 + edge);
    const sbi_ref phase = DO(w, sb_remainder, at, sbi_whole(w, period));
    return DO(w, sb_minimum, phase, DO(w, sb_subtract, sbi_whole(w, period - edge), phase));
}

static void place_taps(sbi_work *w, sampling *s, int axis, sbi_ref grid) {
    const sbi_view *x = &w->in[0]->view;
    const int64_t size = x->shape[2 + axis];
    const bool aligned = sbi_flag(w, "align_corners");
    const int padding = sbi_choice_of(w, "padding_mode");
    const sbi_ref one = sbi_real(w, 1), shifted = DO(w, sb_add, grid, one);
    const sbi_ref p =
        times_plus(w, shifted, sbi_real(w, (float)(size - aligned) / 2), aligned ? 0 : -0.5f);
    const sbi_ref base = DO(w, s->count == 1 ? sb_round : sb_floor, p);
    const sbi_ref t = DO(w, sb_subtract, p, base), rest = DO(w, sb_subtract, one, t);
    const sbi_ref start = sbi_typed(w, sbi_typed(w, base, SB_INT32), SB_INT64);
    for (int i = 0; i < s->count; i++) {
        const int offset = i - (s->count - 1) / 2;
        const sbi_ref at = DO(w, sb_add, start, sbi_whole(w, offset)), d = offset <= 0 ? t : rest;
        const sbi_ref index = padding == REFLECTION
                                  ? reflected(w, at, size)
                                  : DO(w, sb_clamp, at, sbi_whole(w, 0), sbi_whole(w, size - 1));
        const bool is_near = offset == 0 || offset == 1;
        s->taps[axis][i] =
            (tap){DO(w, sb_multiply, index, sbi_whole(w, sbi_volume(x, 3 + axis, x->ndim))),
                  padding == ZEROS ? DO(w, sb_equal, at, index) : NULL,
                  s->count == 1   ? NULL
                  : s->count == 2 ? (offset ? t : rest)
                                  : cubic(w, is_near ? d : DO(w, sb_add, d, one), is_near)};
    }
}

/* Interpolates along the axes from `axis` on, starting from the elements at `index`. */
static sbi_ref sampled(sbi_work *w, const sampling *s, int axis, sbi_ref index) {
    if (axis == s->ndim || axis == MOST_AXES) {
        return DO(w, sb_gather, s->planes, DO(w, sb_broadcast_to, index, 3, s->shape), 2);
    }
    const size_t held = w->count;
    sbi_ref total = NULL;
    for (int i = 0; i < s->count; i++) {
        const tap *t = &s->taps[axis][i];
        sbi_ref y = sampled(w, s, axis + 1, index ? DO(w, sb_add, index, t->index) : t->index);
        y = t->inside ? DO(w, sb_where, t->inside, y, sbi_real(w, 0)) : y;
        y = t->weight ? DO(w, sb_multiply, y, t->weight) : y;
        total = total ? DO(w, sb_add, total, y) : y;
        sbi_forget(w, held, &total, 1);
    }
    return total;
}

/* A point's coordinates are listed from the last axis to the first. */
static sbi_ref grid_sample(sbi_work *w) {
    static const int tap_counts[] = {2, 2, 1, 4, 4};
    const sbi_view *x = &w->in[0]->view, *grid = &w->in[1]->view;
    const int n = x->ndim - 2;
    EXPECT(w,
           n >= 1 && n <= MOST_AXES && grid->ndim == x->ndim && grid->shape[0] == x->shape[0] &&
               grid->shape[n + 1] == n,
           "X has shape %s and grid has %s, but they must be (batch, channels, sizes...) and "
           "(batch, sizes..., n), for n of 1 to 3 sizes",
           SBI_SHAPE(x), SBI_SHAPE(grid));
    sampling s = {RESHAPED(w, w->in[0], x->shape[0], x->shape[1], sbi_volume(x, 2, x->ndim)),
                  {x->shape[0], x->shape[1], sbi_volume(grid, 1, n + 1)},
                  n,
                  tap_counts[sbi_choice_of(w, "mode")]};
    const sbi_ref points = RESHAPED(w, w->in[1], s.shape[0], 1, s.shape[2], n);
    int64_t shape[2 + MOST_AXES] = {x->shape[0], x->shape[1]};
    for (int axis = 0; axis < n; axis++) {
        place_taps(w, &s, axis, DO(w, sb_select, points, 3, n - 1 - axis));
        shape[2 + axis] = grid->shape[1 + axis];
    }
    return DO(w, sb_reshape, sampled(w, &s, 0, NULL), x->ndim, shape);
}

static const sbi_recipe recipes[] = {
    OPERATOR("GridSample", 16, 2, 2, 1, grid_sample, .takes = FLOATS, .apart = FROM(1),
             ATTRIBUTES("align_corners:i mode:s padding_mode:s"),
             .rules =
                 "mode=linear|bilinear|nearest|cubic|bicubic padding_mode=zeros|border|reflection"),
};

FAMILY(grid_sample, recipes);
