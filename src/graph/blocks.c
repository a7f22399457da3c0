#include "graph/blocks.h"

#include "base/args/map.h"
#include "base/args/reduce.h"
#include "base/args/softmax.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/pool.h"

enum {
    BLOCK_FLOATS = 8 << 10,
    PRODUCT_ROWS = 128,        /* each block of a product packs the right operand again */
    WIDEST = 16 << 10,         /* longer rows are left to the nodes */
    LARGEST_RIGHT = 256 << 10, /* and so are larger matrices */
    THREAD_WORK = 96 << 10,    /* in elements that a move writes */
    TASKS_A_THREAD = 4
};

/* Every move's result has the same axes, and differs only in the size of the last. A block has one
 * position on the axes before `split`, `height` of them on that, and all of those after it. */
typedef struct job {
    const sbi_block_fusion *fusion;
    sbi_exec exec; /* with one thread */
    const sbi_view *inputs[SBI_ROUTINE_INPUTS];
    sbi_view out;
    int64_t widths[SBI_ROUTINE_MOVES];
    int split;
    int64_t height, parts, blocks, tasks;
    int64_t buffer_floats;
} job;

typedef struct block {
    const job *job;
    float *buffers;
    int64_t start[SB_MAX_DIMS], height;
} block;

/* An operand's size along one of the result's axes, with which it is aligned at the right. */
static int64_t size_at(const job *j, int operand, int axis) {
    if (operand >= 0) {
        return axis == j->out.ndim - 1 ? j->widths[operand] : j->out.shape[axis];
    }
    const sbi_view *x = j->inputs[~operand];
    const int own = axis - (j->out.ndim - x->ndim);
    return own >= 0 ? x->shape[own] : 1;
}

static int axes_of(const job *j, int operand) {
    return operand >= 0 ? j->out.ndim : j->inputs[~operand]->ndim;
}

static int64_t broadcast(int64_t a, int64_t b) {
    return a == b || b == 1 ? a : a == 1 ? b : -1;
}

/* The size of a move's result along an axis; -1 if its operands don't agree. */
static int64_t result_size(const job *j, const sbi_move *move, int axis) {
    const int last = j->out.ndim - 1, a = move->in[0], b = move->in[move->count - 1];
    if (move->kind == SBI_MOVE_MEAN && axis == last) {
        return 1;
    }
    if (move->kind == SBI_MOVE_MATMUL && axis >= last - 1) {
        return size_at(j, axis == last ? b : a, axis);
    }
    return broadcast(size_at(j, a, axis), size_at(j, b, axis));
}

static bool suits(const job *j, const sbi_move *move) {
    const int last = j->out.ndim - 1, a = move->in[0], b = move->in[move->count - 1];
    switch (move->kind) {
    case SBI_MOVE_MATMUL:
        return axes_of(j, a) >= 2 && axes_of(j, b) >= 2 &&
               size_at(j, a, last) == size_at(j, b, last - 1) &&
               size_at(j, b, last - 1) * size_at(j, b, last) <= LARGEST_RIGHT;
    case SBI_MOVE_MAP: return axes_of(j, a) <= last + 1 && axes_of(j, b) <= last + 1;
    default:
        return (move->axis == -1 || move->axis == last) &&
               (a >= 0 || move->kind == SBI_MOVE_MEAN || sbi_view_is_c_order(j->inputs[~a]));
    }
}

/* False if the types or shapes are not ones that blocks take. */
static bool find_shapes(job *j, const sbi_activation *a) {
    const sbi_routine *routine = &j->fusion->routine;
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

/* The block's part of a tensor that broadcasts to the result, along its first `axes` axes. */
static void cut_view(sbi_view *to, const block *b, const sbi_view *from, int axes) {
    const job *j = b->job;
    const int lacking = j->out.ndim - from->ndim;
    to->memory = from->memory;
    to->offset = from->offset;
    to->dtype = SB_FLOAT32;
    to->ndim = j->out.ndim - j->split;
    for (int axis = 0; axis < j->out.ndim; axis++) {
        const int64_t size = axis < lacking ? 1 : from->shape[axis - lacking];
        const int64_t stride = size == 1 ? 0 : from->strides[axis - lacking];
        if (axis < axes && axis <= j->split) {
            to->offset += b->start[axis] * stride;
        }
        if (axis >= j->split) {
            to->strides[axis - j->split] = stride;
            to->shape[axis - j->split] = axis >= axes       ? size
                                         : axis == j->split ? b->height
                                                            : j->out.shape[axis];
        }
    }
}

static void view_of(sbi_view *to, const block *b, int operand) {
    const job *j = b->job;
    if (operand < 0 || operand == j->fusion->routine.move_count - 1) {
        cut_view(to, b, operand < 0 ? j->inputs[~operand] : &j->out, j->out.ndim - 1);
        return;
    }
    to->memory = b->buffers;
    to->offset = j->fusion->buffers[operand] * j->buffer_floats;
    to->dtype = SB_FLOAT32;
    to->ndim = j->out.ndim - j->split;
    int64_t stride = 1;
    for (int axis = to->ndim - 1; axis >= 0; axis--) {
        to->shape[axis] = axis == 0 ? b->height : size_at(j, operand, j->split + axis);
        to->strides[axis] = to->shape[axis] == 1 ? 0 : stride;
        stride *= to->shape[axis];
    }
}

static sb_status run_map(const block *b, const sbi_move *move, int index) {
    sbi_map_args args;
    args.op = move->op;
    args.integers = false;
    args.count = move->count;
    view_of(&args.out, b, index);
    for (int i = 0; i < move->count; i++) {
        view_of(&args.in[i], b, move->in[i]);
        args.in[i].shape[args.out.ndim - 1] = b->job->widths[index];
    }
    return b->job->exec.device->backend->map(&b->job->exec, &args);
}

static sb_status run_mean(const block *b, const sbi_move *move, int index) {
    sbi_reduce_args args;
    args.op = SBI_REDUCE_MEAN;
    args.correction = 0;
    args.centered = false;
    view_of(&args.x, b, move->in[0]);
    view_of(&args.out, b, index);
    args.out.ndim--;
    return b->job->exec.device->backend->reduce(&b->job->exec, &args);
}

static void rows_of(sbi_view *to, const block *b, int operand) {
    view_of(to, b, operand);
    const int64_t n = to->shape[to->ndim - 1], rows = sbi_view_count(to) / n;
    *to = (sbi_view){to->memory, to->offset, SB_FLOAT32, 3, {rows, n, 1}, {n, 1, 1}};
}

static sb_status run_softmax(const block *b, const sbi_move *move, int index) {
    sbi_softmax_args args = {SBI_SOFTMAX};
    rows_of(&args.x, b, move->in[0]);
    rows_of(&args.out, b, index);
    return b->job->exec.device->backend->softmax(&b->job->exec, &args);
}

static sb_status run_matmul(const block *b, const sbi_move *move, int index) {
    sbi_matmul_args args = {.alpha = 1};
    view_of(&args.a, b, move->in[0]);
    cut_view(&args.b, b, b->job->inputs[~move->in[1]], b->job->out.ndim - 2);
    view_of(&args.c, b, index);
    return b->job->exec.device->backend->matmul(&b->job->exec, &args);
}

static sb_status run_block(block *b, int64_t number) {
    static sb_status (*const runs[])(const block *, const sbi_move *,
                                     int) = {[SBI_MOVE_MAP] = run_map,
                                             [SBI_MOVE_MEAN] = run_mean,
                                             [SBI_MOVE_SOFTMAX] = run_softmax,
                                             [SBI_MOVE_MATMUL] = run_matmul};
    const job *j = b->job;
    b->start[j->split] = number % j->parts * j->height;
    b->height = sbi_min(j->height, j->out.shape[j->split] - b->start[j->split]);
    number /= j->parts;
    for (int axis = j->split - 1; axis >= 0; axis--) {
        b->start[axis] = number % j->out.shape[axis];
        number /= j->out.shape[axis];
    }
    const sbi_routine *routine = &j->fusion->routine;
    for (int i = 0; i < routine->move_count; i++) {
        SBI_TRY(runs[routine->moves[i].kind](b, &routine->moves[i], i));
    }
    return sbi_exec_check(&j->exec);
}

static sb_status run_task(const void *argument, int64_t task) {
    const job *j = argument;
    const sbi_backend *backend = j->exec.device->backend;
    void *buffers;
    const uint64_t bytes = (uint64_t)(j->fusion->buffer_count * j->buffer_floats) * sizeof(float);
    SBI_TRY(backend->allocate(&j->exec, bytes, &buffers));
    block b = {j, buffers};
    const int64_t share = j->blocks / j->tasks, extra = j->blocks % j->tasks,
                  first = task * share + sbi_min(task, extra);
    sb_status status = SB_OK;
    for (int64_t i = 0; i < share + (task < extra) && status == SB_OK; i++) {
        status = run_block(&b, first + i);
    }
    backend->free(buffers);
    return status;
}

/* Returns the threads to use. */
static int cut_blocks(job *j, int threads) {
    const sbi_routine *routine = &j->fusion->routine;
    const int last = j->out.ndim - 1;
    int64_t widest = 1, row_work = 0, least_rows = 1;
    for (int i = 0; i < routine->move_count; i++) {
        const sbi_move *move = &routine->moves[i];
        const int64_t depth = size_at(j, move->in[0], last);
        widest = sbi_max(widest, j->widths[i]);
        row_work += move->kind == SBI_MOVE_MATMUL    ? 16 + j->widths[i] * depth / 4
                    : move->kind == SBI_MOVE_SOFTMAX ? 16 + 6 * depth
                                                     : 16 + sbi_max(j->widths[i], depth);
        least_rows = move->kind == SBI_MOVE_MATMUL ? PRODUCT_ROWS : least_rows;
    }
    const int64_t all_rows = sbi_view_count(&j->out) / j->out.shape[last];
    threads = (int)sbi_max(1, sbi_min(threads, all_rows / sbi_ceil_div(THREAD_WORK / 2, row_work)));
    int64_t rows = sbi_max(BLOCK_FLOATS / widest, least_rows), inner = 1;
    rows = sbi_min(rows, sbi_ceil_div(all_rows, threads));
    for (j->split = last - 1; j->split > 0 && inner * j->out.shape[j->split] <= rows; j->split--) {
        inner *= j->out.shape[j->split];
    }
    const int64_t size = j->out.shape[j->split];
    j->height = sbi_ceil_div(size, sbi_ceil_div(size, rows / inner));
    j->parts = sbi_ceil_div(size, j->height);
    j->blocks = all_rows / inner / size * j->parts;
    j->tasks = sbi_min(j->blocks, threads > 1 ? (int64_t)threads * TASKS_A_THREAD : 1);
    j->buffer_floats = sbi_round_up(j->height * inner * widest, 16) + 16;
    return threads;
}

/* Whether `order` lists each axis once, and leaves the last in its place. */
static bool keeps_rows(const sbi_onnx_attribute *order, int ndim) {
    uint32_t seen = 0;
    for (int i = 0; order && order->count == (size_t)ndim && i < ndim; i++) {
        seen |= order->ints[i] >= 0 && order->ints[i] < ndim ? 1u << order->ints[i] : 0;
    }
    return order && seen == (1u << ndim) - 1 && order->ints[ndim - 1] == ndim - 1;
}

static sb_status allocate_result(const sbi_call *call, sb_tensor **out, job *j) {
    const sbi_onnx_attribute *order = j->fusion->order;
    const int ndim = j->out.ndim;
    SBI_TRY(sbi_tensor_empty(call, out, SB_FLOAT32, ndim, j->out.shape));
    int64_t stride = 1;
    for (int i = keeps_rows(order, ndim) ? ndim - 1 : -1; i >= 0; i--) {
        (*out)->view.strides[order->ints[i]] = stride;
        stride *= j->out.shape[order->ints[i]];
    }
    j->out = (*out)->view;
    return SB_OK;
}

static sb_status run_blocks(sbi_activation *a, const sbi_plan_step *step) {
    job j;
    j.fusion = (const sbi_block_fusion *)step->fusion;
    if (!find_shapes(&j, a)) {
        return SB_OK;
    }
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, a->context));
    SBI_TRY(allocate_result(&call, &a->slots[step->outputs.at[0]], &j));
    j.exec = call.exec;
    j.exec.threads = 1;
    const int threads = cut_blocks(&j, call.exec.threads);
    return sbi_parallel_for(threads, j.tasks, run_task, &j);
}

void sbi_blocks_prepare(sbi_block_fusion *blocks) {
    const sbi_routine *routine = &blocks->routine;
    int last_read[SBI_ROUTINE_MOVES] = {0}, busy_until[SBI_ROUTINE_MOVES] = {0};
    for (int i = 0; i < routine->move_count; i++) {
        for (int k = 0; k < routine->moves[i].count; k++) {
            if (routine->moves[i].in[k] >= 0) {
                last_read[routine->moves[i].in[k]] = i;
            }
        }
    }
    for (int i = 0; i < routine->move_count - 1; i++) {
        int buffer = 0;
        while (buffer < blocks->buffer_count && busy_until[buffer] >= i) {
            buffer++;
        }
        blocks->buffer_count += buffer == blocks->buffer_count;
        blocks->buffers[i] = buffer;
        busy_until[buffer] = last_read[i];
    }
    if (routine->moves[routine->move_count - 1].kind != SBI_MOVE_MATMUL) {
        blocks->order = NULL;
    }
    blocks->fusion.run = run_blocks;
}
