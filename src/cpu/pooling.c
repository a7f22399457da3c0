/* The pooling primitive. A task writes a band of rows in a vector's worth of planes. Backward, it
 * runs every window that touches its band, so no two tasks add to one element. */
#include <string.h>

#include "base/args/pooling.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/conv_move.h"
#include "cpu/pooling_kernels.h"
#include "cpu/primitives.h"
#include "cpu/space.h"

enum {
    BAND_PIXELS = 2048,
    THREAD_ELEMENTS = 16 << 10
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    sbi_pooling_args args;
    int64_t height, band, bands; /* the rows that are written, and those of a task */
    int64_t vectors;             /* of planes, in a sample */
    sbi_window *across;          /* where the channels are last: a row's windows */
} plan;

typedef struct range {
    int64_t start, end;
} range;

/* From window i's first tap to just past its last, padding included. Both rise with i. */
static range reach(const plan *p, int axis, int64_t i) {
    const sbi_pooling_axis *a = &p->args.axes[axis];
    const int64_t size = p->args.x.shape[2 + axis], count = p->args.y.shape[2 + axis];
    if (a->kernel == 0) {
        return (range){i * size / count, ((i + 1) * size - 1) / count + 1};
    }
    const int64_t start = i * a->stride - a->before;
    return (range){start, start + (a->kernel - 1) * a->dilation + 1};
}

/* The taps of a window that come before position `limit`. */
static int64_t taps_before(range window, int64_t dilation, int64_t limit) {
    const int64_t span = sbi_max(0, sbi_min(window.end, limit) - window.start);
    return dilation == 1 ? span : sbi_ceil_div(span, dilation);
}

/* `origin` is the first input that is staged, and `step` the floats that each takes. */
static void list_windows(const plan *p, int axis, range results, int64_t origin, int64_t step,
                         sbi_window *windows) {
    const sbi_pooling_axis *a = &p->args.axes[axis];
    const int64_t size = p->args.x.shape[2 + axis];
    for (int64_t i = results.start; i < results.end; i++) {
        const range w = reach(p, axis, i);
        const int64_t skipped = taps_before(w, a->dilation, 0);
        const int64_t taps = taps_before(w, a->dilation, size) - skipped;
        *windows++ = (sbi_window){
            taps > 0 ? (w.start + skipped * a->dilation - origin) * step : 0, taps,
            p->args.count_padding ? taps_before(w, a->dilation, size + a->after) : taps};
    }
}

/* The first row of windows whose end, or else whose start, lies past input row `row`. */
static int64_t first_past(const plan *p, int64_t row, bool by_end) {
    range left = {0, p->args.y.shape[2]};
    while (left.start < left.end) {
        const int64_t middle = left.start + (left.end - left.start) / 2;
        const range w = reach(p, 0, middle);
        left = (by_end ? w.end : w.start) > row ? (range){left.start, middle}
                                                : (range){middle + 1, left.end};
    }
    return left.start;
}

typedef struct task {
    int64_t sample, channel;
    range written, results, inputs; /* rows */
} task;

static task find_task(const plan *p, int64_t index) {
    const int64_t start = index % p->bands * p->band, vector = index / p->bands;
    const range own = {start, sbi_min(start + p->band, p->height)};
    task t = {vector / p->vectors, vector % p->vectors * p->kernels->lanes, own, own, own};
    if (p->args.backward) {
        t.results = (range){first_past(p, own.start, true), first_past(p, own.end - 1, false)};
    }
    if (t.results.start < t.results.end) {
        const range read = {sbi_max(0, reach(p, 0, t.results.start).start),
                            sbi_min(p->args.x.shape[2], reach(p, 0, t.results.end - 1).end)};
        t.inputs = p->args.backward
                       ? (range){sbi_min(read.start, own.start), sbi_max(read.end, own.end)}
                       : read;
    }
    return t;
}

static sbi_box box_of(const plan *p, const task *t, const sbi_view *view, range rows, float *near) {
    const int64_t lanes = p->kernels->lanes, *strides = view->strides;
    float *far = (float *)sbi_view_address(view) + t->sample * strides[0] +
                 t->channel * strides[1] + rows.start * strides[2];
    return (sbi_box){near,
                     far,
                     {{sbi_min(lanes, view->shape[1] - t->channel), 1, strides[1]},
                      {rows.end - rows.start, view->shape[3] * lanes, strides[2]},
                      {view->shape[3], lanes, strides[3]},
                      {1}}};
}

static int64_t band_floats(const plan *p, const sbi_view *view, range rows) {
    return sbi_times((rows.end - rows.start) * view->shape[3], p->kernels->lanes);
}

static void stage(const plan *p, const task *t, const sbi_view *view, range rows, float *to) {
    const int64_t floats = band_floats(p, view, rows);
    if (view->shape[1] - t->channel < p->kernels->lanes) {
        memset(to, 0, (size_t)floats * sizeof *to);
    }
    if (floats > 0) {
        sbi_move_in(p->kernels, box_of(p, t, view, rows, to));
    }
}

static void run_band(const plan *p, const task *t, const sbi_pooling_band *band) {
    const sbi_pooling_args *a = &p->args;
    const struct sbi_pooling_kernels *k = p->kernels->pooling;
    if (a->is_max || !a->backward) {
        stage(p, t, &a->x, t->inputs, band->x);
    }
    if (!a->backward) {
        (a->is_max ? k->max : k->average)(band);
        sbi_move_out(p->kernels, box_of(p, t, &a->y, t->written, band->y));
        return;
    }
    stage(p, t, &a->y, t->results, band->y);
    memset(band->x_grad, 0, (size_t)band_floats(p, &a->x, t->inputs) * sizeof(float));
    (a->is_max ? k->max_backward : k->average_backward)(band);
    float *own = band->x_grad + band_floats(p, &a->x, (range){t->inputs.start, t->written.start});
    sbi_move_out(p->kernels, box_of(p, t, &a->x_grad, t->written, own));
}

static sb_status run_task(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_pooling_args *a = &p->args;
    const task t = find_task(p, index);
    const int64_t lanes = p->kernels->lanes, row = sbi_times(a->x.shape[3], lanes);
    const int64_t inputs = band_floats(p, &a->x, t.inputs), rows = t.results.end - t.results.start;
    const int64_t floats = inputs * (1 + a->backward) + band_floats(p, &a->y, t.results);
    const int64_t listed = sbi_times(rows + a->y.shape[3], sizeof(sbi_window) / sizeof(float));
    sbi_space space = {0};
    SBI_TRY(sbi_space_open_floats(&space, 1, floats + listed));
    float *room = (float *)space.memory;
    sbi_window *windows = (void *)(room + floats);
    list_windows(p, 0, t.results, t.inputs.start, row, windows);
    list_windows(p, 1, (range){0, a->y.shape[3]}, 0, lanes, windows + rows);
    run_band(p, &t,
             &(sbi_pooling_band){
                 .x = room,
                 .x_grad = room + inputs,
                 .y = room + inputs * (1 + a->backward),
                 .count = {rows, a->y.shape[3]},
                 .windows = {windows, windows + rows},
                 .tap = {sbi_times(a->axes[0].dilation, row), a->axes[1].dilation * lanes}});
    return sbi_space_close(&space, sbi_exec_check(p->exec));
}

/* With the channels last, nothing is staged. */
static sb_status run_row(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_view *x = &p->args.x, *y = &p->args.y;
    const int64_t sample = index / y->shape[2], i = index % y->shape[2];
    sbi_pooling_row row = {.x = (float *)sbi_view_address(x) + sample * x->strides[0],
                           .y = (float *)sbi_view_address(y) + sample * y->strides[0] +
                                i * y->strides[2],
                           .channels = x->shape[1],
                           .count = y->shape[3],
                           .y_step = y->strides[3],
                           .across = p->across,
                           .is_max = p->args.is_max};
    for (int axis = 0; axis < 2; axis++) { /* a dilation past the input is never used */
        row.tap[axis] =
            sbi_min(p->args.axes[axis].dilation, x->shape[2 + axis]) * x->strides[2 + axis];
    }
    list_windows(p, 0, (range){i, i + 1}, 0, x->strides[2], &row.down);
    p->kernels->pooling->row(&row);
    return sbi_exec_check(p->exec);
}

static sb_status run_rows(plan *p, int threads) {
    const sbi_view *y = &p->args.y;
    p->across = sbi_alloc((uint64_t)y->shape[3] * sizeof *p->across);
    if (!p->across) {
        return SB_ERROR_MEMORY;
    }
    list_windows(p, 1, (range){0, y->shape[3]}, 0, p->args.x.strides[3], p->across);
    const sb_status status = sbi_parallel_for(threads, y->shape[0] * y->shape[2], run_row, p);
    sbi_free(p->across);
    return status;
}

/* Where each sample's planes follow the last's, a vector may hold planes of several. */
static void join_samples(sbi_pooling_args *a) {
    sbi_view *views[] = {&a->x, &a->y, &a->x_grad};
    const int count = 2 + a->backward;
    for (int i = 0; i < count; i++) {
        if (views[i]->shape[1] > 1 &&
            views[i]->strides[0] != views[i]->shape[1] * views[i]->strides[1]) {
            return;
        }
    }
    for (int i = 0; i < count; i++) {
        views[i]->strides[1] = views[i]->strides[views[i]->shape[1] > 1];
        views[i]->shape[1] *= views[i]->shape[0];
        views[i]->shape[0] = 1;
    }
}

sb_status sbi_cpu_pooling(const sbi_exec *exec, const sbi_pooling_args *args) {
    plan p = {exec, sbi_cpu_kernels(exec), *args};
    const sbi_view *x = &p.args.x, *y = &p.args.y;
    const int threads =
        sbi_threads_for(exec, sbi_max(sbi_view_count(x), sbi_view_count(y)), THREAD_ELEMENTS);
    if (!args->backward && x->shape[1] > 2 && x->strides[1] == 1 && y->strides[1] == 1) {
        return run_rows(&p, threads);
    }
    join_samples(&p.args);
    /* A band is some windows high at least, or most of what it stages would be its neighbours'. */
    const range first = y->shape[2] > 0 ? reach(&p, 0, 0) : (range){0, 0};
    const int64_t inputs = sbi_max(BAND_PIXELS / x->shape[3], 4 * (first.end - first.start));
    p.height = args->backward ? x->shape[2] : y->shape[2];
    p.bands = sbi_min(p.height, sbi_ceil_div(x->shape[2], sbi_max(1, inputs)));
    p.band = sbi_ceil_div(p.height, p.bands);
    p.bands = sbi_ceil_div(p.height, p.band);
    p.vectors = sbi_ceil_div(x->shape[1], p.kernels->lanes);
    return sbi_parallel_for(threads, x->shape[0] * p.vectors * p.bands, run_task, &p);
}
