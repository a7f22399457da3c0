#include "cpu/lines.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/pool.h"

enum {
    TASK_ELEMENTS = 1 << 15,
    CROSSED_COLUMNS = 64 /* a tile's width where the views run along different axes */
};

/* Tasks are tiles of the last two axes. */
typedef struct walk {
    const sbi_exec *exec;
    sbi_view to, from;
    int64_t rows, columns, row_tiles, column_tiles;
    sbi_line_visitor visit;
    void *state;
} walk;

static void swap_axes(walk *w, int a, int b) {
    sbi_view_swap_axes(&w->to, a, b);
    sbi_view_swap_axes(&w->from, a, b);
}

static void set_axis(walk *w, int axis, int64_t size, int64_t to_stride, int64_t from_stride) {
    w->to.shape[axis] = w->from.shape[axis] = size;
    w->to.strides[axis] = to_stride;
    w->from.strides[axis] = from_stride;
}

/* Sorts the axes by `to`'s stride, joins those that continue each other, and leaves at least two.
 */
static void simplify(walk *w) {
    const int64_t *shape = w->to.shape, *to = w->to.strides, *from = w->from.strides;
    for (int i = 1; i < w->to.ndim; i++) {
        for (int j = i; j > 0 && sbi_abs(to[j - 1]) < sbi_abs(to[j]); j--) {
            swap_axes(w, j - 1, j);
        }
    }
    int kept = 0;
    for (int axis = 0; axis < w->to.ndim; axis++) {
        const int64_t size = shape[axis];
        if (size == 1) {
            continue;
        }
        if (kept > 0 && to[kept - 1] == to[axis] * size && from[kept - 1] == from[axis] * size) {
            set_axis(w, kept - 1, shape[kept - 1] * size, to[axis], from[axis]);
        } else {
            set_axis(w, kept++, size, to[axis], from[axis]);
        }
    }
    for (; kept < 2; kept++) {
        set_axis(w, kept, 1, 0, 0);
        swap_axes(w, 0, kept);
    }
    w->to.ndim = w->from.ndim = kept;
}

static char *line_start(const sbi_view *view, int64_t outer, int64_t i, int64_t j) {
    const int axis = view->ndim - 2;
    const int64_t offset =
        sbi_view_locate(view, axis, outer) + i * view->strides[axis] + j * view->strides[axis + 1];
    return (char *)sbi_view_address(view) + offset * (int64_t)sb_dtype_size(view->dtype);
}

static sb_status visit_tile(const void *argument, int64_t index) {
    const walk *w = argument;
    SBI_TRY(sbi_exec_check(w->exec));
    const int last = w->to.ndim - 1;
    const int64_t j = index % w->column_tiles * w->columns;
    const int64_t top = index / w->column_tiles % w->row_tiles * w->rows;
    const int64_t outer = index / w->column_tiles / w->row_tiles;
    for (int64_t i = top; i < sbi_min(top + w->rows, w->to.shape[last - 1]); i++) {
        const sbi_line from = {line_start(&w->from, outer, i, j), w->from.strides[last],
                               sbi_min(w->columns, w->to.shape[last] - j), w->from.dtype};
        w->visit(w->state, line_start(&w->to, outer, i, j), w->to.strides[last], from);
    }
    return SB_OK;
}

sb_status sbi_visit_lines(const sbi_exec *exec, int threads, const sbi_view *to,
                          const sbi_view *from, sbi_line_visitor visit, void *state) {
    walk w = {.exec = exec, .to = *to, .from = *from, .visit = visit, .state = state};
    simplify(&w);
    const int last = w.to.ndim - 1;
    int finest = last;
    for (int axis = 0; axis < last; axis++) {
        const int64_t stride = sbi_abs(w.from.strides[axis]);
        finest = stride != 0 && stride < sbi_abs(w.from.strides[finest]) ? axis : finest;
    }
    if (finest != last) {
        swap_axes(&w, finest, last - 1);
    }
    const int64_t height = w.to.shape[last - 1], width = w.to.shape[last],
                  count = sbi_view_count(to);
    w.columns = sbi_min(width, finest != last ? CROSSED_COLUMNS : TASK_ELEMENTS);
    w.rows = TASK_ELEMENTS / w.columns;
    w.row_tiles = sbi_ceil_div(height, w.rows);
    w.column_tiles = sbi_ceil_div(width, w.columns);
    const int64_t tasks = count / (height * width) * w.row_tiles * w.column_tiles;
    return sbi_parallel_for((int)sbi_min(threads, count / (2 * TASK_ELEMENTS)), tasks, visit_tile,
                            &w);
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
