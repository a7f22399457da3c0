#include "graph/blocks.h"

#include "base/args/map.h"
#include "base/args/matmul.h"
#include "base/args/reduce.h"
#include "base/args/softmax.h"
#include "base/integer.h"
#include "base/pool.h"
#include "graph/block_job.h"

typedef struct block {
    const sbi_block_fusion *fusion;
    const sbi_block_job *job;
    const sbi_exec *exec; /* with one thread */
    void *buffers;
    int64_t start[SB_MAX_DIMS], height;
} block;

/* The block's part of a tensor that broadcasts to the result, along its first `axes` axes. */
static void cut_view(sbi_view *to, const block *b, const sbi_view *from, int axes) {
    const sbi_block_job *j = b->job;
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
    const sbi_block_job *j = b->job;
    if (operand < 0 || operand == j->routine->move_count - 1) {
        cut_view(to, b, operand < 0 ? j->inputs[~operand] : &j->out, j->out.ndim - 1);
        return;
    }
    to->memory = b->buffers;
    to->offset = b->fusion->buffers[operand] * j->buffer_floats;
    to->dtype = SB_FLOAT32;
    to->ndim = j->out.ndim - j->split;
    int64_t stride = 1;
    for (int axis = to->ndim - 1; axis >= 0; axis--) {
        to->shape[axis] = axis == 0 ? b->height : sbi_block_size(j, operand, j->split + axis);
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
    return b->exec->device->backend->map(b->exec, &args);
}

static sb_status run_mean(const block *b, const sbi_move *move, int index) {
    sbi_reduce_args args;
    args.op = SBI_REDUCE_MEAN;
    args.correction = 0;
    args.centered = false;
    view_of(&args.x, b, move->in[0]);
    view_of(&args.out, b, index);
    args.out.ndim--;
    return b->exec->device->backend->reduce(b->exec, &args);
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
    return b->exec->device->backend->softmax(b->exec, &args);
}

static sb_status run_matmul(const block *b, const sbi_move *move, int index) {
    sbi_matmul_args args = {.alpha = 1};
    view_of(&args.a, b, move->in[0]);
    cut_view(&args.b, b, b->job->inputs[~move->in[1]], b->job->out.ndim - 2);
    view_of(&args.c, b, index);
    return b->exec->device->backend->matmul(b->exec, &args);
}

static sb_status run_block(block *b, int64_t number) {
    static sb_status (*const runs[])(const block *, const sbi_move *,
                                     int) = {[SBI_MOVE_MAP] = run_map,
                                             [SBI_MOVE_MEAN] = run_mean,
                                             [SBI_MOVE_SOFTMAX] = run_softmax,
                                             [SBI_MOVE_MATMUL] = run_matmul};
    const sbi_block_job *j = b->job;
    b->start[j->split] = number % j->parts * j->height;
    b->height = sbi_min(j->height, j->out.shape[j->split] - b->start[j->split]);
    number /= j->parts;
    for (int axis = j->split - 1; axis >= 0; axis--) {
        b->start[axis] = number % j->out.shape[axis];
        number /= j->out.shape[axis];
    }
    const sbi_routine *routine = j->routine;
    for (int i = 0; i < routine->move_count; i++) {
        SBI_TRY(runs[routine->moves[i].kind](b, &routine->moves[i], i));
    }
    return sbi_exec_check(b->exec);
}

static sb_status run_task(const void *argument, int64_t task) {
    block b = *(const block *)argument;
    const sbi_block_job *j = b.job;
    const sbi_backend *backend = b.exec->device->backend;
    const uint64_t bytes = (uint64_t)(b.fusion->buffer_count * j->buffer_floats) * sizeof(float);
    SBI_TRY(backend->allocate(b.exec, bytes, &b.buffers));
    const int64_t share = j->blocks / j->tasks, extra = j->blocks % j->tasks,
                  first = task * share + sbi_min(task, extra);
    sb_status status = SB_OK;
    for (int64_t i = 0; i < share + (task < extra) && status == SB_OK; i++) {
        status = run_block(&b, first + i);
    }
    backend->free(b.buffers);
    return status;
}

/* Whether `order` lists each axis once, and leaves the last in its place. */
static bool keeps_rows(const sbi_onnx_attribute *order, int ndim) {
    uint32_t seen = 0;
    for (int i = 0; order && order->count == (size_t)ndim && i < ndim; i++) {
        seen |= order->ints[i] >= 0 && order->ints[i] < ndim ? 1u << order->ints[i] : 0;
    }
    return order && seen == (1u << ndim) - 1 && order->ints[ndim - 1] == ndim - 1;
}

static sb_status allocate_result(const sbi_call *call, sb_tensor **out, sbi_block_job *j,
                                 const sbi_onnx_attribute *order) {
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
    const sbi_block_fusion *fusion = (const sbi_block_fusion *)step->fusion;
    sbi_block_job j;
    j.routine = &fusion->routine;
    if (!sbi_block_shapes(&j, a)) {
        return SB_OK;
    }
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, a->context));
    SBI_TRY(allocate_result(&call, &a->slots[step->outputs.at[0]], &j, fusion->order));
    const int threads = sbi_block_cut(&j, call.exec.threads);
    call.exec.threads = 1;
    return sbi_parallel_for(threads, j.tasks, run_task, &(block){fusion, &j, &call.exec});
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
