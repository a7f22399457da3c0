#include "cpu/lines.h"

#include "base/error.h"
#include "base/join_axes.h"
#include "base/pool.h"
#include "cpu/isa.h"

enum {
    TASK_ELEMENTS = 1 << 15,
    STRIP_ROWS = 16,
    CROSSED_COLUMNS = 128, /* a tile's width where the views run along different axes */
    SHORT_LINE = 8 /* lines shorter than this are crossed instead, if that makes them long */
};

/* Tasks are runs of tiles of the last two axes. */
typedef struct walk {
    const sbi_exec *exec;
    int count;
    sbi_view views[SBI_MAX_LINES];
    int64_t rows, columns, row_tiles, column_tiles, tiles, tiles_per_task;
    sbi_line_visitor visit;
    void *state;
} walk;

static void swap_axes(walk *w, int a, int b) {
    for (int i = 0; i < w->count; i++) {
        sbi_view_swap_axes(&w->views[i], a, b);
    }
}

/* Leaves as few axes as it can, but at least two. */
static void simplify(walk *w) {
    sbi_view *views[SBI_MAX_LINES];
    for (int i = 0; i < w->count; i++) {
        views[i] = &w->views[i];
    }
    sbi_join_axes(views, w->count, true);
    if (w->views[0].ndim == 1) {
        for (int i = 0; i < w->count; i++) {
            sbi_view_add_axis(views[i], 1, 0);
        }
        swap_axes(w, 0, 1);
    }
}

/* `row_steps` are the bytes from one row to the next. A float32 input that runs down the
 * rows is transposed first, so that the visitor reads it along them. */
static void visit_strip(const walk *w, sbi_line *lines, const int64_t *row_steps, int64_t rows) {
    float turned[SBI_MAX_LINES - 1][STRIP_ROWS][CROSSED_COLUMNS];
    int64_t steps[SBI_MAX_LINES];
    for (int i = 0; i < w->count; i++) {
        steps[i] = row_steps[i];
        sbi_line *line = &lines[i];
        if (i > 0 && steps[i] == sizeof(float) && sbi_abs(line->stride) > STRIP_ROWS &&
            line->n <= CROSSED_COLUMNS && line->dtype == SB_FLOAT32) {
            sbi_cpu_kernels(w->exec)->pack(turned[i - 1][0], CROSSED_COLUMNS, 0,
                                           (sbi_matrix){(float *)line->data, 1, line->stride}, rows,
                                           line->n);
            *line = (sbi_line){turned[i - 1], 1, line->n, line->dtype};
            steps[i] = sizeof turned[0][0];
        }
    }
    for (; rows > 0; rows--) {
        w->visit(w->state, lines);
        for (int i = 0; i < w->count && rows > 1; i++) {
            lines[i].data = (const char *)lines[i].data + steps[i];
        }
    }
}

static void visit_tile(const walk *w, int64_t tile) {
    const int last = w->views[0].ndim - 1;
    const int64_t left = tile % w->column_tiles * w->columns;
    const int64_t top = tile / w->column_tiles % w->row_tiles * w->rows;
    const int64_t outer = tile / w->column_tiles / w->row_tiles, *shape = w->views[0].shape;
    sbi_line lines[SBI_MAX_LINES] = {0};
    int64_t steps[SBI_MAX_LINES] = {0};
    for (int i = 0; i < w->count; i++) {
        const sbi_view *view = &w->views[i];
        const int64_t size = (int64_t)sb_dtype_size(view->dtype);
        const int64_t first = sbi_view_locate(view, last - 1, outer) +
                              top * view->strides[last - 1] + left * view->strides[last];
        lines[i] = (sbi_line){(char *)sbi_view_address(view) + first * size, view->strides[last],
                              sbi_min(w->columns, shape[last] - left), view->dtype};
        steps[i] = view->strides[last - 1] * size;
    }
    const int64_t rows = sbi_min(w->rows, shape[last - 1] - top);
    for (int64_t row = 0; row < rows; row += STRIP_ROWS) {
        sbi_line strip[SBI_MAX_LINES];
        for (int i = 0; i < w->count; i++) {
            strip[i] = lines[i];
            strip[i].data = (const char *)lines[i].data + row * steps[i];
        }
        visit_strip(w, strip, steps, sbi_min(STRIP_ROWS, rows - row));
    }
}

static sb_status visit_tiles(const void *argument, int64_t index) {
    const walk *w = argument;
    SBI_TRY(sbi_exec_check(w->exec));
    const int64_t first = index * w->tiles_per_task;
    for (int64_t tile = first; tile < sbi_min(first + w->tiles_per_task, w->tiles); tile++) {
        visit_tile(w, tile);
    }
    return SB_OK;
}

/* Arranges the last two axes, and returns whether some view runs along the first of them. */
static bool cross(walk *w) {
    const int last = w->views[0].ndim - 1;
    const int64_t *shape = w->views[0].shape;
    if (shape[last] < SHORT_LINE && shape[last - 1] > 2 * SHORT_LINE) {
        swap_axes(w, last - 1, last);
        return true;
    }
    for (int i = 1; i < w->count; i++) {
        const int64_t *strides = w->views[i].strides;
        int finest = last;
        for (int axis = 0; axis < last; axis++) {
            const int64_t stride = sbi_abs(strides[axis]);
            finest = stride != 0 && stride < sbi_abs(strides[finest]) ? axis : finest;
        }
        if (finest != last) {
            swap_axes(w, finest, last - 1);
            return true;
        }
    }
    return false;
}

sb_status sbi_visit_lines(const sbi_exec *exec, int threads, const sbi_view *const *views,
                          int count, sbi_line_visitor visit, void *state) {
    walk w;
    w.exec = exec;
    w.count = count;
    w.visit = visit;
    w.state = state;
    w.views[0] = *views[0];
    for (int i = 1; i < count; i++) {
        w.views[i] = *views[i];
    }
    simplify(&w);
    const bool crossed = cross(&w);
    const sbi_view *lead = &w.views[0];
    const int64_t height = lead->shape[lead->ndim - 2], width = lead->shape[lead->ndim - 1];
    const int64_t elements = sbi_view_count(lead);
    const int64_t share =
        sbi_min(TASK_ELEMENTS, sbi_round_up(sbi_ceil_div(elements, threads), CROSSED_COLUMNS));
    w.columns = sbi_min(width, !crossed ? share : height < SHORT_LINE ? 512 : CROSSED_COLUMNS);
    w.rows = sbi_min(height, sbi_ceil_div(share, w.columns));
    w.row_tiles = sbi_ceil_div(height, w.rows);
    w.column_tiles = sbi_ceil_div(width, w.columns);
    w.tiles = elements / (height * width) * w.row_tiles * w.column_tiles;
    w.tiles_per_task = sbi_ceil_div(share, w.rows * w.columns);
    return sbi_parallel_for(threads, sbi_ceil_div(w.tiles, w.tiles_per_task), visit_tiles, &w);
}

sbi_line sbi_line_at(const sbi_view *view, int64_t first, int64_t most) {
    const int64_t size = (int64_t)sb_dtype_size(view->dtype);
    const char *start = sbi_view_address(view);
    if (sbi_view_is_c_order(view)) {
        return (sbi_line){start + first * size, 1, most, view->dtype};
    }
    int last = view->ndim - 1;
    while (view->shape[last] == 1) { /* some axis is longer, or the view would be in C order */
        last--;
    }
    return (sbi_line){start + sbi_view_locate(view, view->ndim, first) * size, view->strides[last],
                      sbi_min(most, view->shape[last] - first % view->shape[last]), view->dtype};
}
