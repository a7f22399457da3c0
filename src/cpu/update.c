/* The update primitive. The items are cut into the sum's chunks, and those are numbered end to end
 * and dealt out in tasks, so the threads are woken once however many tensors there are. */
#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/primitives.h"
#include "cpu/sum.h"
#include "cpu/update_kernels.h"
#include "math/bits.h"

enum {
    CHUNK = SBI_SUM_CHUNK,
    MOST_TASK_CHUNKS = 64,
    TASKS_A_THREAD = 4
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_update_args *args;
    const struct sbi_update_kernels *kernels;
    int64_t *starts; /* each item's first chunk, and then the number of chunks */
    int64_t task_chunks;
    float *sums; /* of each chunk's squares */
    float operand;
} plan;

static float *element(const sbi_view *view, int64_t index) {
    return view ? (float *)sbi_view_address(view) + index : NULL;
}

/* Chunks [first, end), all of one item. */
static void run_chunks(const plan *work, int64_t index, int64_t first, int64_t end) {
    const sbi_update_item *item = &work->args->items[index];
    const int64_t at = (first - work->starts[index]) * CHUNK;
    const sbi_update_run run = {element(item->grad, at),
                                element(item->param, at),
                                {element(item->moments[0], at), element(item->moments[1], at)},
                                sbi_min((end - first) * CHUNK, sbi_view_count(item->grad) - at)};
    switch (work->args->kind) {
    case SBI_UPDATE_SGD: work->kernels->sgd(run, item->rule); break;
    case SBI_UPDATE_ADAM: work->kernels->adam(run, item->rule); break;
    case SBI_UPDATE_CLIP_NORM: work->kernels->scale(run.grad, run.n, work->operand); break;
    case SBI_UPDATE_CLIP_VALUE: work->kernels->clamp(run.grad, run.n, work->operand); break;
    case SBI_UPDATE_NORM:
        for (int64_t i = 0; i < run.n; i += CHUNK) {
            work->sums[first++] = work->kernels->squares(run.grad + i, sbi_min(CHUNK, run.n - i));
        }
    }
}

static int64_t item_of(const plan *work, int64_t chunk) {
    int64_t low = 0, high = work->args->count;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        *(work->starts[middle] <= chunk ? &low : &high) = middle;
    }
    return low;
}

static sb_status run_task(const void *argument, int64_t task) {
    const plan *work = argument;
    SBI_TRY(sbi_exec_check(work->exec));
    int64_t first = task * work->task_chunks;
    const int64_t last = sbi_min(first + work->task_chunks, work->starts[work->args->count]);
    for (int64_t index = item_of(work, first); first < last; index++) {
        const int64_t end = sbi_min(last, work->starts[index + 1]);
        if (end > first) {
            run_chunks(work, index, first, end);
        }
        first = end;
    }
    return SB_OK;
}

static sb_status run_all(plan *work) {
    const sbi_update_args *args = work->args;
    int64_t elements = 0;
    work->starts[0] = 0;
    for (int64_t i = 0; i < args->count; i++) {
        const int64_t n = sbi_view_count(args->items[i].grad);
        elements += n;
        work->starts[i + 1] = work->starts[i] + sbi_ceil_div(n, CHUNK);
    }
    const int64_t chunks = work->starts[args->count];
    if (args->kind == SBI_UPDATE_NORM) {
        work->sums = sbi_alloc((uint64_t)chunks * sizeof *work->sums);
        if (!work->sums) {
            return SB_ERROR_MEMORY;
        }
    }
    const int64_t grain = args->kind == SBI_UPDATE_ADAM ? 1 << 14 : 1 << 16;
    const int threads = sbi_threads_for(work->exec, elements, grain);
    work->task_chunks = sbi_min(MOST_TASK_CHUNKS, chunks / (threads * TASKS_A_THREAD) + 1);
    return sbi_parallel_for(threads, sbi_ceil_div(chunks, work->task_chunks), run_task, work);
}

static float join_norm(const plan *work) {
    const sbi_kernels *kernels = sbi_cpu_kernels(work->exec);
    sbi_sum all, one;
    sbi_sum_start(&all, kernels);
    for (int64_t i = 0; i < work->args->count; i++) {
        sbi_sum_start(&one, kernels);
        sbi_sum_add(&one, work->sums + work->starts[i], work->starts[i + 1] - work->starts[i]);
        sbi_sum_add(&all, &(float){sbi_sum_finish(&one)}, 1);
    }
    return sbi_canonical(__builtin_sqrtf(sbi_sum_finish(&all)));
}

sb_status sbi_cpu_update(const sbi_exec *exec, const sbi_update_args *args) {
    plan work = {exec, args, sbi_cpu_kernels(exec)->update, .operand = (float)args->limit};
    if (args->kind == SBI_UPDATE_CLIP_NORM) {
        const float divisor = *element(args->norm, 0) + 1e-6f;
        if (divisor <= work.operand) {
            return SB_OK;
        }
        work.operand /= divisor;
    }
    work.starts = sbi_alloc((uint64_t)(args->count + 1) * sizeof *work.starts);
    const sb_status status = work.starts ? run_all(&work) : SB_ERROR_MEMORY;
    if (status == SB_OK && args->kind == SBI_UPDATE_NORM) {
        *element(args->norm, 0) = join_norm(&work);
    }
    sbi_free(work.sums);
    sbi_free(work.starts);
    return status;
}
