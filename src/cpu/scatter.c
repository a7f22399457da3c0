/* The scatter primitive: groups the edges, and shares the groups out so that each element of the
 * result has one owner. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/primitives.h"
#include "cpu/scatter_kernels.h"
#include "cpu/scatter_sort.h"
#include "cpu/scatter_stream.h"

enum {
    TASK_ELEMENTS = 1 << 16,
    THREAD_ELEMENTS = 1 << 16,
    LINE_COLUMNS = 16 /* a cache line: the least that a row costs, and the finest split of one */
};

typedef struct job {
    const sbi_exec *exec;
    const sbi_scatter_plan *plan;
    sbi_scatter_kernel *kernel;
    const sbi_scatter_part *parts; /* or NULL, for equal runs of the `count` rows */
    int64_t count, per_task;
} job;

static sb_status run_task(const void *argument, int64_t task) {
    const job *j = argument;
    SBI_TRY(sbi_exec_check(j->exec));
    const int64_t first = task * j->per_task;
    const sbi_scatter_part run = {first, sbi_min(j->count, first + j->per_task), 0, j->plan->width};
    j->kernel(j->plan, j->parts ? j->parts[task] : run);
    return SB_OK;
}

static int64_t row_cost(const sbi_scatter_plan *plan) {
    return sbi_max(plan->width, LINE_COLUMNS);
}

static int threads_for(const job *j, int64_t rows) {
    return sbi_threads_for(j->exec, rows, sbi_ceil_div(THREAD_ELEMENTS, row_cost(j->plan)));
}

static sb_status run_evenly(job *j, int64_t count) {
    j->count = count;
    return sbi_parallel_for(threads_for(j, count), sbi_ceil_div(count, j->per_task), run_task, j);
}

/* The rows that the groups before this one read and write. */
static int64_t rows_before(const sbi_groups *groups, int64_t group) {
    return groups->starts[group] + group;
}

/* The end of the longest run from `first` that has at most `rows` rows, or else one group. */
static int64_t run_end(const sbi_groups *groups, int64_t first, int64_t rows) {
    const int64_t most = rows_before(groups, first) + rows;
    int64_t low = first + 1, high = sbi_min(groups->count, first + rows);
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (rows_before(groups, middle) <= most) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

/* Lists the parts, and returns how many there are. A group that is longer than a task goes to the
 * front, to start early, and is split by columns if it is more than half a thread's share. */
static int64_t list_parts(const job *j, sbi_scatter_part *parts, int threads) {
    const sbi_groups *groups = &j->plan->groups;
    const int64_t width = j->plan->width;
    const int64_t half_share = sbi_ceil_div(rows_before(groups, groups->count), 2 * threads);
    int64_t count = 0, long_ones = 0;
    for (int64_t first = 0, end; first < groups->count; first = end) {
        end = run_end(groups, first, j->per_task);
        const int64_t rows = rows_before(groups, end) - rows_before(groups, first);
        const int64_t pieces = threads > 1 ? sbi_ceil_div(rows, half_share) : 1;
        const int64_t columns = sbi_round_up(sbi_ceil_div(width, pieces), LINE_COLUMNS);
        for (int64_t left = 0; left < width; left += columns) {
            const sbi_scatter_part part = {first, end, left, sbi_min(width, left + columns)};
            parts[count++] = part;
            if (rows > j->per_task) {
                parts[count - 1] = parts[long_ones];
                parts[long_ones++] = part;
            }
        }
    }
    return count;
}

static sb_status run_groups(job *j) {
    const sbi_groups *groups = &j->plan->groups;
    const int64_t rows = rows_before(groups, groups->count);
    if (rows <= j->per_task) {
        return run_evenly(j, groups->count);
    }
    const int threads = threads_for(j, rows);
    j->per_task = sbi_min(j->per_task, sbi_ceil_div(rows, 4 * threads));
    /* Two runs in a row have more than a task's rows, and splitting adds at most 2 a thread. */
    const int64_t most = 2 * (rows / j->per_task + 1 + threads);
    sbi_scatter_part *parts = sbi_alloc((uint64_t)most * sizeof *parts);
    if (!parts) {
        return SB_ERROR_MEMORY;
    }
    j->parts = parts;
    const sb_status status = sbi_parallel_for(threads, list_parts(j, parts, threads), run_task, j);
    sbi_free(parts);
    return status;
}

static sb_status count_edges(const sbi_scatter_args *args) {
    const int64_t *to = sbi_view_address(args->to), edges = args->edges;
    int64_t *counts = sbi_view_address(args->out);
    memset(counts, 0, (size_t)args->destinations * sizeof *counts);
    for (int64_t e = 0; e < edges; e++) {
        counts[to[e]]++;
    }
    return SB_OK;
}

static void *address(const sbi_view *view) {
    return view ? sbi_view_address(view) : NULL;
}

sb_status sbi_cpu_scatter(const sbi_exec *exec, const sbi_scatter_args *args) {
    SBI_TRY(sbi_exec_check(exec));
    if (args->op == SBI_SCATTER_COUNT) {
        return count_edges(args);
    }
    sbi_scatter_plan plan = {.op = args->op,
                             .width = args->width,
                             .heads = args->heads,
                             .to = address(args->to),
                             .from = address(args->from),
                             .weights = address(args->weights),
                             .x = address(args->x),
                             .result = address(args->result),
                             .grad = address(args->grad),
                             .out = address(args->out)};
    const struct sbi_scatter_kernels *kernels = sbi_cpu_kernels(exec)->scatter;
    job j = {exec, &plan, kernels->reduce,
             .per_task = sbi_ceil_div(TASK_ELEMENTS, row_cost(&plan))};
    if (args->op == SBI_SCATTER_WEIGHT_GRADIENT) {
        j.kernel = kernels->weight_gradient;
        return run_evenly(&j, args->edges);
    }
    sbi_ranges ranges;
    if (sbi_stream_ranges(&ranges, threads_for(&j, args->edges + args->destinations), args)) {
        return sbi_stream_edges(exec, &plan, args, &ranges);
    }
    const bool backwards = args->op == SBI_SCATTER_X_GRADIENT;
    if (backwards && !plan.from) {
        plan.groups = (sbi_groups){.count = args->edges, .places = args->edges, .rows = plan.to};
        return run_evenly(&j, args->edges);
    }
    SBI_TRY(sbi_group_edges(exec, &plan.groups, backwards ? plan.from : plan.to,
                            backwards ? plan.to : plan.from, args->edges,
                            backwards ? args->sources : args->destinations));
    const sb_status status = run_groups(&j);
    sbi_free(plan.groups.memory);
    return status;
}
