/* The taps of each element of the result are found on the host, in float64, and are then the edges
 * of an aggregation. */
#include "ops/resize.h"

#include <inttypes.h>

#include "base/fpmode.h"
#include "base/integer.h"
#include "base/memory.h"
#include "ops/axes.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "samebits/graph.h"
#include "samebits/index.h"
#include "samebits/shape.h"
#include "tensor/tensor.h"

#define MOST_TAPS 0x1p28 /* of all the elements together */
#define FARTHEST 0x1p52

/* Tap e joins element from[e] of x to element to[e] of the result. */
typedef struct taps {
    int64_t count, *from, *to;
    float *weights;
    sb_context *charged; /* with `bytes`, since the taps can be far larger than the tensors */
    uint64_t bytes;
} taps;

static int64_t round_down(double x) {
    const int64_t whole = (int64_t)x;
    return whole - ((double)whole > x);
}

static double position(const sbi_resizing *how, int64_t i) {
    const double scaled = ((double)i + how->shift) * how->numerator;
    return how->denominator == 0 ? how->offset : scaled / how->denominator + how->offset;
}

static double width(const sbi_resizing *how) {
    const bool widens =
        how->antialias && how->denominator != 0 && how->numerator / how->denominator > 1;
    return widens ? how->numerator / how->denominator : 1;
}

/* How far the filter reaches to each side. */
static double reach(const sbi_resizing *how) {
    return how->mode == SBI_RESIZE_CUBIC    ? 2 * width(how)
           : how->mode == SBI_RESIZE_LINEAR ? width(how)
                                            : 0;
}

static double filter(const sbi_resizing *how, double distance) {
    const double d = __builtin_fabs(distance) / width(how), a = how->cubic;
    if (how->mode == SBI_RESIZE_LINEAR) {
        return d < 1 ? 1 - d : 0;
    }
    return d < 1   ? ((a + 2) * d - (a + 3)) * d * d + 1
           : d < 2 ? (((d - 5) * d + 8) * d - 4) * a
                   : 0;
}

static int64_t nearest(sbi_resize_mode mode, double p) {
    const int64_t below = round_down(p);
    const double rest = p - (double)below;
    return below + (mode == SBI_RESIZE_CEIL        ? rest > 0
                    : mode == SBI_RESIZE_HALF_DOWN ? rest > 0.5
                    : mode == SBI_RESIZE_HALF_UP   ? rest >= 0.5
                                                   : 0);
}

static void add_tap(taps *t, int64_t from, int64_t size, int64_t to, double weight) {
    t->from[t->count] = sbi_max(0, sbi_min(size - 1, from));
    t->to[t->count] = to;
    t->weights[t->count++] = (float)weight;
}

static void add_taps(taps *t, const sbi_resizing *how, int64_t size, int64_t i) {
    const double p = position(how, i);
    if (how->mode < SBI_RESIZE_LINEAR) {
        add_tap(t, nearest(how->mode, p), size, i, 1);
        return;
    }
    int64_t first = round_down(p - reach(how)), last = round_down(p + reach(how));
    if (how->exclude_outside) {
        first = sbi_max(first, 0);
        last = sbi_min(last, size - 1);
    }
    double total = 0;
    for (int64_t k = first; k <= last; k++) {
        total += filter(how, (double)k - p);
    }
    for (int64_t k = first; k <= last && total != 0; k++) {
        const double weight = filter(how, (double)k - p);
        if (weight != 0) {
            add_tap(t, k, size, i, weight / total);
        }
    }
}

/* t->from holds all three arrays. */
static sb_status make_room(sb_context *context, taps *t, int64_t room) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    t->bytes = (uint64_t)room * (2 * sizeof(int64_t) + sizeof(float));
    SBI_TRY(sbi_context_charge(call.context, t->bytes));
    t->charged = call.context;
    t->from = sbi_alloc(t->bytes);
    if (!t->from) {
        return SB_ERROR_MEMORY;
    }
    t->to = t->from + room;
    t->weights = (void *)(t->to + room);
    return SB_OK;
}

static void free_taps(const taps *t) {
    sbi_free(t->from);
    if (t->charged) {
        sbi_context_refund(t->charged, t->bytes);
    }
}

static __attribute__((noinline)) sb_status find_taps(sb_context *context, taps *t,
                                                     const sbi_resizing *how, int64_t size) {
    if ((unsigned)how->mode > SBI_RESIZE_CUBIC || how->size < 0 || size < (how->size > 0)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "resize: mode %d can't make %" PRId64 " elements of %" PRId64,
                        (int)how->mode, how->size, size);
    }
    const double most = (double)how->size * (2 * reach(how) + 3);
    if (!(most < MOST_TAPS && __builtin_fabs(position(how, 0)) < FARTHEST &&
          __builtin_fabs(position(how, how->size)) < FARTHEST && __builtin_isfinite(how->cubic))) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "resize: the size is %" PRId64 " and the step is %g / %g, but positions "
                        "must be below 2^52, and there must be fewer than 2^28 taps",
                        how->size, how->numerator, how->denominator);
    }
    SBI_TRY(make_room(context, t, (int64_t)most + 1));
    for (int64_t i = 0; i < how->size; i++) {
        add_taps(t, how, size, i);
    }
    return SB_OK;
}

static sb_status aggregate(sbi_scope *scope, sb_tensor **out, const sb_tensor *x, int axis,
                           const taps *t, int64_t size) {
    const int64_t shape[2] = {1, t->count};
    SBI_LET(scope, from, sb_tensor_create, SB_INT64, 2, shape, t->from);
    SBI_LET(scope, to, sb_tensor_create, SB_INT64, 2, shape, t->to);
    SBI_LET(scope, edges, sb_concat, ((const sb_tensor *const[]){from, to}), 2, 0);
    SBI_LET(scope, weights, sb_tensor_create, SB_FLOAT32, 1, &t->count, t->weights);
    SBI_LET(scope, rows, sb_transpose, x, 0, axis);
    SBI_LET(scope, sums, sb_aggregate, rows, edges, weights, size, NULL);
    SBI_LET(scope, turned, sb_transpose, sums, 0, axis);
    return sb_cast(scope->context, out, turned, SB_FLOAT32);
}

static sb_status apply(sbi_scope *scope, taps *t, sb_tensor **out, const sb_tensor *x, int axis,
                       const sbi_resizing *how) {
    SBI_REQUIRE(x);
    SBI_TRY(sbi_axis_check("resize", &x->view, &axis));
    const sbi_fpmode caller = sbi_fpmode_enter();
    const sb_status status = find_taps(scope->context, t, how, x->view.shape[axis]);
    sbi_fpmode_leave(caller);
    SBI_TRY(status);
    if (how->mode >= SBI_RESIZE_LINEAR) {
        return aggregate(scope, out, x, axis, t, how->size);
    }
    SBI_LET(scope, index, sb_tensor_create, SB_INT64, 1, &t->count, t->from);
    return sb_take(scope->context, out, x, index, axis);
}

sb_status sbi_resize(sb_context *context, sb_tensor **out, const sb_tensor *x, int axis,
                     const sbi_resizing *how) {
    sbi_scope scope = {.context = context};
    taps t = {0};
    const sb_status status = apply(&scope, &t, out, x, axis, how);
    free_taps(&t);
    return sbi_scope_end(&scope, status);
}
