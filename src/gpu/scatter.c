/* The scatter primitive: sorts the edges, so that each element of the result has one owner. */
#include "base/args/scatter.h"

#include <inttypes.h>

#include "base/args/reduce.h"
#include "gpu/items.h"
#include "gpu/kernels/scatter_params.h"
#include "gpu/primitives.h"

_Static_assert((int)SCATTER_X_GRADIENT == (int)SBI_SCATTER_X_GRADIENT, "the kernels' numbers");

enum {
    MOST_COLUMN_BITS = 5 /* 128 bytes: what neighbouring threads load at once */
};

static void *memory(const sbi_view *view) {
    return view && sbi_view_count(view) > 0 ? view->memory : NULL;
}

static int64_t offset(const sbi_view *view) {
    return view ? view->offset : SCATTER_ABSENT;
}

static sbi_view as_line(const sbi_view *view, int64_t count) {
    return (sbi_view){.memory = view->memory,
                      .offset = view->offset,
                      .dtype = view->dtype,
                      .ndim = 1,
                      .shape = {count},
                      .strides = {1}};
}

static sb_status count_edges(sbi_job *job, const sbi_scatter_args *args, const scatter_params *p) {
    const sbi_view counts = as_line(args->out, p->rows);
    SBI_TRY(sbi_gpu_write(job, &counts, NULL));
    return SBI_LAUNCH(job, "scatter_count", sbi_ceil_div(p->edges, SCATTER_THREADS),
                      SCATTER_THREADS, p, counts.memory, memory(args->to));
}

/* Heads of more than a chunk leave their chunks' sums, for the reduce primitive to add. */
static sb_status weight_gradient(sbi_job *job, const sbi_scatter_args *args, scatter_params p) {
    const int64_t count = p.edges * p.heads;
    p.blocks = sbi_max(1, sbi_ceil_div(p.features, SCATTER_CHUNK));
    sbi_reduce_args rest = {SBI_REDUCE_SUM, .x = *args->out, .out = as_line(args->out, count)};
    if (p.blocks > 1) {
        SBI_TRY(sbi_job_temporary(job, &rest.x, SB_FLOAT32, 2, (const int64_t[]){count, p.blocks}));
    }
    p.out = rest.x.offset;
    SBI_TRY(SBI_LAUNCH(job, "scatter_weight_gradient",
                       sbi_ceil_div(count * p.blocks, SCATTER_THREADS / SCATTER_LANES),
                       SCATTER_THREADS, &p, rest.x.memory, memory(args->to), memory(args->from),
                       memory(args->weights), memory(args->x), memory(args->result),
                       memory(args->grad)));
    return p.blocks > 1 ? sbi_gpu_reduce(job, &rest) : SB_OK;
}

static sb_status group_edges(sbi_job *job, sbi_view *items, sbi_view *starts, const sbi_view *own,
                             const scatter_params *p) {
    const sbi_view ends = as_line(own, p->edges);
    const int64_t count = p->rows + 1;
    SBI_TRY(sbi_gpu_sort_items(job, items, &ends, p->edges, (sbi_item_keys){0}));
    SBI_TRY(sbi_job_temporary(job, starts, SB_UINT32, 1, &count));
    return SBI_LAUNCH(job, "scatter_starts", sbi_ceil_div(count, SCATTER_THREADS), SCATTER_THREADS,
                      p, starts->memory, items->memory);
}

static sb_status reduce_rows(sbi_job *job, const sbi_scatter_args *args, scatter_params p,
                             const sbi_view *own, const sbi_view *other) {
    if (sbi_max(p.edges, p.rows) > SBI_MOST_ITEMS) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "a scatter of %" PRId64 " edges into %" PRId64
                        " rows is too large for a GPU, where each must be less than 2^32",
                        p.edges, p.rows);
    }
    sbi_view items = {0}, starts = {0};
    if (own && p.edges > 0) {
        SBI_TRY(group_edges(job, &items, &starts, own, &p));
    } else {
        p.own = SCATTER_ABSENT;
    }
    while (p.column_bits < MOST_COLUMN_BITS && 1 << p.column_bits < p.width) {
        p.column_bits++;
    }
    p.blocks = sbi_ceil_div(p.width, 1 << p.column_bits);
    const int64_t bands = sbi_ceil_div(p.rows, SCATTER_THREADS >> p.column_bits);
    return SBI_LAUNCH(job, "scatter_rows", bands * p.blocks, SCATTER_THREADS, &p, args->out->memory,
                      items.memory, starts.memory, memory(other), memory(args->weights),
                      memory(args->x), memory(args->result), memory(args->grad));
}

sb_status sbi_gpu_scatter(sbi_job *job, const sbi_scatter_args *args) {
    const bool backwards = args->op == SBI_SCATTER_X_GRADIENT;
    const sbi_view *own = backwards ? args->from : args->to,
                   *other = backwards ? args->to : args->from;
    const scatter_params p = {.edges = args->edges,
                              .rows = backwards ? args->sources : args->destinations,
                              .width = args->width,
                              .heads = args->heads,
                              .features = args->width / sbi_max(args->heads, 1),
                              .own = offset(own),
                              .other = offset(other),
                              .weights = offset(args->weights),
                              .x = offset(args->x),
                              .result = offset(args->result),
                              .grad = offset(args->grad),
                              .out = args->out->offset,
                              .op = (int32_t)args->op};
    switch (args->op) {
    case SBI_SCATTER_COUNT: return count_edges(job, args, &p);
    case SBI_SCATTER_WEIGHT_GRADIENT: return weight_gradient(job, args, p);
    default: return reduce_rows(job, args, p, own, other);
    }
}
