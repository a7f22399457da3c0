/* Pooling. It is bound by memory: threads run along the output, and overlapping windows meet in the
 * cache. Backward, each window leaves a note, and each input gathers those of its windows in order.
 */
#include "gpu/kernels/elements.h"
#include "gpu/kernels/layout.h"
#include "gpu/kernels/pooling_params.h"

typedef struct place {
    int64_t sample, outer, row, column, inner;
} place;

/* A window along one axis: its taps inside the input, and how many the divisor counts. */
typedef struct window {
    int64_t first, count, counted;
} window;

INLINE place place_of(const pooling_params *p, int64_t index, int64_t rows, int64_t columns) {
    const int64_t pixel = quotient(index, p->inner), line = quotient(pixel, columns);
    const int64_t plane = quotient(line, rows), sample = quotient(plane, p->outer);
    const place at = {sample, plane - sample * p->outer, line - plane * rows,
                      pixel - line * columns, index - pixel * p->inner};
    return at;
}

INLINE int64_t offset_of(const pooling_view *x, place at, int64_t row, int64_t column) {
    return x->offset + at.sample * x->sample + (at.outer + at.inner) * x->channel + row * x->row +
           column * x->column;
}

/* How many of 0, step, 2 * step... are below `limit`. */
INLINE int64_t steps_below(int64_t limit, int64_t step) {
    return limit <= 0 ? 0 : step == 1 ? limit : quotient(limit + step - 1, step);
}

INLINE window window_of(const pooling_axis *a, int64_t i, bool count_padding) {
    window t;
    if (a->taps == 0) {
        t.first = quotient(i * a->size, a->count);
        t.count = t.counted = steps_below((i + 1) * a->size, a->count) - t.first;
        return t;
    }
    const int64_t start = i * a->stride - a->before;
    const int64_t skipped = least(a->taps, steps_below(-start, a->dilation));
    t.first = start + skipped * a->dilation;
    t.count = least(a->taps, steps_below(a->size - start, a->dilation)) - skipped;
    t.counted = count_padding ? least(a->taps, steps_below(a->size + a->after - start, a->dilation))
                              : t.count;
    return t;
}

INLINE float divisor_of(window down, window across) {
    const int64_t n = down.counted * across.counted;
    return n >> 24 ? float_of((uint64_t)n, INT64) : (float)(int)n;
}

#define EACH_TAP(row, column)                                                                      \
    for (int64_t i = 0, row = down.first; i < down.count; i++, row += p.down.dilation)             \
        for (int64_t j = 0, column = across.first; j < across.count;                               \
             j++, column += p.across.dilation)

KERNEL(pooling_forward, POOLING_THREADS, pooling_params, GLOBAL float *y, GLOBAL const float *x) {
    const place at = place_of(&p, GROUP * POOLING_THREADS + THREAD, p.down.count, p.across.count);
    if (at.sample >= p.samples) {
        return;
    }
    const window down = window_of(&p.down, at.row, p.count_padding != 0),
                 across = window_of(&p.across, at.column, p.count_padding != 0);
    float result = p.is_max ? -__builtin_inff() : 0.0f;
    EACH_TAP(row, column) {
        const float tap = x[offset_of(&p.x, at, row, column)];
        result = p.is_max ? vf_maximum(result, tap) : result + tap;
    }
    y[offset_of(&p.y, at, at.row, at.column)] =
        vf_canonical(p.is_max ? result : result / divisor_of(down, across));
}

/* A window's note is its argmax's place in the plane (-1 if it has no tap), or the bits of y /
 * divisor. */
KERNEL(pooling_notes, POOLING_THREADS, pooling_params, GLOBAL int64_t *notes, GLOBAL const float *x,
       GLOBAL const float *y) {
    const int64_t index = GROUP * POOLING_THREADS + THREAD;
    const place at = place_of(&p, index, p.down.count, p.across.count);
    if (at.sample >= p.samples) {
        return;
    }
    const window down = window_of(&p.down, at.row, p.count_padding != 0),
                 across = window_of(&p.across, at.column, p.count_padding != 0);
    if (!p.is_max) {
        notes[index] =
            vf_to_bits(y[offset_of(&p.y, at, at.row, at.column)] / divisor_of(down, across));
        return;
    }
    int64_t best = -1;
    float top = 0.0f;
    EACH_TAP(row, column) {
        const float tap = x[offset_of(&p.x, at, row, column)];
        if (best < 0 || (!vf_is_nan(top) && (tap > top || vf_is_nan(tap)))) {
            best = row * p.across.size + column;
            top = tap;
        }
    }
    notes[index] = best;
}

/* The windows whose first and last taps enclose input `at` run from the first of these to just
 * before the second. */
INLINE int64_t first_window(const pooling_axis *a, int64_t at) {
    return a->taps == 0 ? quotient(at * a->count, a->size)
                        : steps_below(at + a->before - (a->taps - 1) * a->dilation, a->stride);
}

INLINE int64_t end_window(const pooling_axis *a, int64_t at) {
    return a->taps == 0 ? steps_below((at + 1) * a->count, a->size)
                        : least(a->count, steps_below(at + a->before + 1, a->stride));
}

INLINE bool is_tap(const pooling_axis *a, int64_t i, int64_t at) {
    const int64_t along = at + a->before - i * a->stride;
    return a->dilation == 1 || quotient(along, a->dilation) * a->dilation == along;
}

KERNEL(pooling_backward, POOLING_THREADS, pooling_params, GLOBAL float *x_grad,
       GLOBAL const int64_t *notes, GLOBAL const float *y) {
    const place at = place_of(&p, GROUP * POOLING_THREADS + THREAD, p.down.size, p.across.size);
    if (at.sample >= p.samples) {
        return;
    }
    const int64_t bottom = end_window(&p.down, at.row), left = first_window(&p.across, at.column),
                  right = end_window(&p.across, at.column);
    notes += (at.sample * p.outer + at.outer) * p.down.count * p.across.count * p.inner + at.inner;
    float sum = 0.0f;
    for (int64_t i = first_window(&p.down, at.row); i < bottom; i++) {
        for (int64_t j = left; j < right; j++) {
            const int64_t note = notes[(i * p.across.count + j) * p.inner];
            if (p.is_max ? note == at.row * p.across.size + at.column
                         : is_tap(&p.down, i, at.row) && is_tap(&p.across, j, at.column)) {
                sum += p.is_max ? y[offset_of(&p.y, at, i, j)] : vf_from_bits((vu)note);
            }
        }
    }
    x_grad[offset_of(&p.x_grad, at, at.row, at.column)] = vf_canonical(sum);
}
