#include "graph/block_job.h"

#include "base/integer.h"

enum {
    BLOCK_FLOATS = 8 << 10,
    PRODUCT_ROWS = 128,        /* each block of a product packs the right operand again */
    WIDEST = 16 << 10,         /* longer rows are left to the nodes */
    LARGEST_RIGHT = 256 << 10, /* and so are larger matrices */
    THREAD_WORK = 24 << 10,    /* in elements that a move writes */
    TASKS_A_THREAD = 4
};

static int axes_of(const sbi_block_job *j, int operand) {
    return operand >= 0 ? j->out.ndim : j->inputs[~operand]->ndim;
}

static int64_t broadcast(int64_t a, int64_t b) {
    return a == b || b == 1 ? a : a == 1 ? b : -1;
}

/* The size of a move's result along an axis; -1 if its operands don't agree. */
static int64_t result_size(const sbi_block_job *j, const sbi_move *move, int axis) {
    const int last = j->out.ndim - 1, a = move->in[0], b = move->in[move->count - 1];
    if (move->kind == SBI_MOVE_MEAN && axis == last) {
        return 1;
    }
    if (move->kind == SBI_MOVE_MATMUL && axis >= last - 1) {
        return sbi_block_size(j, axis == last ? b : a, axis);
    }
    return broadcast(sbi_block_size(j, a, axis), sbi_block_size(j, b, axis));
}

static bool suits(const sbi_block_job *j, const sbi_move *move) {
    const int last = j->out.ndim - 1, a = move->in[0], b = move->in[move->count - 1];
    switch (move->kind) {
    case SBI_MOVE_MATMUL:
        return axes_of(j, a) >= 2 && axes_of(j, b) >= 2 &&
               sbi_block_size(j, a, last) == sbi_block_size(j, b, last - 1) &&
               sbi_block_size(j, b, last - 1) * sbi_block_size(j, b, last) <= LARGEST_RIGHT;
    case SBI_MOVE_MAP: return axes_of(j, a) <= last + 1 && axes_of(j, b) <= last + 1;
    default:
        return (move->axis == -1 || move->axis == last) &&
               (a >= 0 || move->kind == SBI_MOVE_MEAN || sbi_view_is_c_order(j->inputs[~a]));
    }
}

bool sbi_block_shapes(sbi_block_job *j, const sbi_activation *a) {
    const sbi_routine *routine = j->routine;
    const sbi_move *first = &routine->moves[0];
    int most_axes = 0;
    for (int i = 0; i < routine->input_count; i++) {
        j->inputs[i] = &sbi_value(a, routine->inputs[i])->view;
        most_axes = (int)sbi_max(most_axes, j->inputs[i]->ndim);
        if (j->inputs[i]->dtype != SB_FLOAT32 || sbi_view_count(j->inputs[i]) == 0) {
            return false;
        }
    }
    j->out.ndim = (int)sbi_max(axes_of(j, first->in[0]), axes_of(j, first->in[first->count - 1]));
    const int last = j->out.ndim - 1;
    if (last < 1 || most_axes > j->out.ndim) {
        return false;
    }
    for (int i = 0; i < routine->move_count; i++) {
        const sbi_move *move = &routine->moves[i];
        for (int axis = 0; axis < last; axis++) {
            const int64_t size = result_size(j, move, axis);
            if (size < 0 || (i > 0 && size != j->out.shape[axis])) {
                return false;
            }
            j->out.shape[axis] = size;
        }
        j->out.shape[last] = j->widths[i] = result_size(j, move, last);
        if (j->widths[i] < 0 || j->widths[i] > WIDEST || !suits(j, move)) {
            return false;
        }
    }
    return true;
}

int sbi_block_cut(sbi_block_job *j, int threads) {
    const sbi_routine *routine = j->routine;
    const int last = j->out.ndim - 1;
    int64_t widest = 1, row_work = 1, least_rows = 1;
    for (int i = 0; i < routine->move_count; i++) {
        const sbi_move *move = &routine->moves[i];
        const int64_t depth = sbi_block_size(j, move->in[0], last);
        widest = sbi_max(widest, j->widths[i]);
        row_work += move->kind == SBI_MOVE_MATMUL    ? 16 + j->widths[i] * depth / 4
                    : move->kind == SBI_MOVE_SOFTMAX ? 16 + 6 * depth
                                                     : 16 + sbi_max(j->widths[i], depth);
        least_rows = move->kind == SBI_MOVE_MATMUL ? PRODUCT_ROWS : least_rows;
    }
    const int64_t all_rows = sbi_view_count(&j->out) / j->out.shape[last];
    const int64_t thread_rows = sbi_max(1, THREAD_WORK / row_work);
    threads = (int)sbi_max(1, sbi_min(threads, all_rows / thread_rows));
    int64_t rows = sbi_max(BLOCK_FLOATS / widest, least_rows), inner = 1;
    rows = sbi_min(rows, sbi_ceil_div(all_rows, threads));
    for (j->split = last - 1; j->split > 0 && inner * j->out.shape[j->split] <= rows; j->split--) {
        inner *= j->out.shape[j->split];
    }
    const int64_t size = j->out.shape[j->split];
    j->height = sbi_ceil_div(size, sbi_max(1, sbi_ceil_div(size, sbi_max(1, rows / inner))));
    j->parts = sbi_ceil_div(size, j->height);
    j->blocks = all_rows / inner / size * j->parts;
    j->tasks = sbi_min(j->blocks, threads > 1 ? (int64_t)threads * TASKS_A_THREAD : 1);
    j->buffer_floats = sbi_round_up(j->height * inner * widest, 16) + 16;
    return threads;
}
