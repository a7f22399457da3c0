#include "graph/operators/work.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "ops/ranges.h"

void sbi_work_begin(sbi_work *w, const sbi_node_run *run) {
    w->run = run;
    w->node = run->node;
    w->in = run->inputs;
    w->status = SB_OK;
    w->fresh = NULL;
    w->count = 0;
    w->room = SBI_COUNT(w->first_held);
    w->held = w->first_held;
}

sb_status sbi_work_end(sbi_work *w) {
    sbi_forget(w, 0, NULL, 0);
    if (w->held != w->first_held) {
        sbi_free((void *)w->held);
    }
    return w->status ? SBI_FAIL(w->status, "%s", w->message) : SB_OK;
}

bool sbi_went_well(sbi_work *w, sb_status status) {
    if (status && !w->status) {
        w->status = status;
        snprintf(w->message, sizeof w->message, "%s", sb_last_error());
    }
    return !w->status;
}

static sb_status make_room(sbi_work *w) {
    if (w->count < w->room) {
        return SB_OK;
    }
    sb_tensor **held = (sb_tensor **)sbi_alloc((uint64_t)w->room * 2 * sizeof(sb_tensor *));
    if (!held) {
        return SB_ERROR_MEMORY;
    }
    memcpy((void *)held, (void *)w->held, w->count * sizeof(sb_tensor *));
    if (w->held != w->first_held) {
        sbi_free((void *)w->held);
    }
    w->held = held;
    w->room *= 2;
    return SB_OK;
}

sbi_ref sbi_keep(sbi_work *w, sb_status status) {
    sb_tensor *fresh = w->fresh;
    w->fresh = NULL;
    if (!sbi_went_well(w, status) || !sbi_went_well(w, make_room(w))) {
        sb_tensor_release(fresh);
        return NULL;
    }
    return w->held[w->count++] = fresh;
}

static bool is_among(sbi_ref x, const sbi_ref *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (list[i] == x) {
            return true;
        }
    }
    return false;
}

/* A loop's body may hand back the same tensor at every run, and one reference to it is enough. */
void sbi_forget(sbi_work *w, size_t count, const sbi_ref *kept, size_t kept_count) {
    const size_t end = w->count;
    w->count = count;
    for (size_t i = count; i < end; i++) {
        sb_tensor *x = w->held[i];
        if (is_among(x, kept, kept_count) && !is_among(x, (const sbi_ref *)w->held, w->count)) {
            w->held[w->count++] = x;
        } else {
            sb_tensor_release(x);
        }
    }
}

void sbi_give(sbi_work *w, size_t output, sbi_ref x) {
    if (!w->status) {
        w->run->outputs[output] = sb_tensor_retain((sb_tensor *)x);
    }
}

sbi_ref sbi_real(sbi_work *w, float value) {
    return DO(w, sb_scalar, value);
}

sbi_ref sbi_whole(sbi_work *w, int64_t value) {
    return DO(w, sbi_integer, value);
}

sbi_ref sbi_setting(sbi_work *w, const char *name, float otherwise) {
    return sbi_real(w, sbi_attribute_float(w->node, name, otherwise));
}

sbi_ref sbi_count_up(sbi_work *w, int64_t count) {
    return DO(w, sbi_integer_range, count, 0, 1);
}

sbi_ref sbi_typed(sbi_work *w, sbi_ref x, sb_dtype dtype) {
    return !x || x->view.dtype == dtype ? x : DO(w, sb_cast, x, dtype);
}

sbi_ref sbi_viewed(sbi_work *w, sbi_ref x, const sbi_view *view) {
    return w->status ? NULL : sbi_keep(w, sbi_tensor_alias(&w->fresh, x, view));
}

sbi_ref sbi_unsqueezed(sbi_work *w, sbi_ref x, int axis) {
    EXPECT(w, x->view.ndim < SB_MAX_DIMS, "a tensor has at most %d axes", SB_MAX_DIMS);
    sbi_view view = x->view;
    for (int at = view.ndim++; at > axis; at--) {
        view.shape[at] = view.shape[at - 1];
        view.strides[at] = view.strides[at - 1];
    }
    view.shape[axis] = 1;
    view.strides[axis] = axis + 1 < view.ndim ? view.shape[axis + 1] * view.strides[axis + 1] : 1;
    return sbi_viewed(w, x, &view);
}

sbi_ref sbi_trailed(sbi_work *w, sbi_ref x, int count) {
    for (int i = 0; x && i < count; i++) {
        x = sbi_unsqueezed(w, x, x->view.ndim);
    }
    return x;
}

sbi_ref sbi_part(sbi_work *w, sbi_ref x, int axis, int64_t start, int64_t stop) {
    return DO(w, sb_slice, x, axis, start, stop, 1);
}

sbi_ref sbi_flipped(sbi_work *w, sbi_ref x, int axis) {
    return DO(w, sb_slice, x, axis, INT64_MAX, INT64_MIN, -1);
}

sbi_ref sbi_joined(sbi_work *w, sbi_ref a, sbi_ref b, int axis) {
    const sbi_ref both[] = {a, b};
    return DO(w, sb_concat, both, 2, axis);
}

void sbi_store(sbi_work *w, sbi_ref place, sbi_ref x) {
    sb_tensor *out = (sb_tensor *)place;
    if (!w->status) {
        sbi_went_well(w, sb_copy(w->run->context, &out, x));
    }
}

int64_t sbi_volume(const sbi_view *view, int from, int to) {
    int64_t span = 1;
    for (int axis = from; axis < to; axis++) {
        span *= view->shape[axis];
    }
    return span;
}

sb_status sbi_axes_check(const sbi_ints *given, int ndim, int *axes) {
    uint64_t seen = 0;
    for (int i = 0; i < given->count; i++) {
        int axis;
        SBI_TRY(sbi_node_axis(given->at[i], ndim, &axis));
        if (seen >> axis & 1) {
            return SBI_FAIL(SB_ERROR_VALUE, "axis %d is given twice", axis);
        }
        seen |= (uint64_t)1 << axis;
        axes[i] = axis;
    }
    return SB_OK;
}

sb_status sbi_list(const sbi_work *w, size_t input, const char *attribute, sbi_ints *ints) {
    return w->in[input] ? sbi_node_ints(w->run, input, ints)
                        : sbi_attribute_ints(w->node, attribute, ints);
}

sb_status sbi_axis(const sbi_work *w, int64_t otherwise, int ndim, int *axis) {
    return sbi_node_axis(sbi_attribute_int(w->node, "axis", otherwise), ndim, axis);
}
