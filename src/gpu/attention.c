/* Attention: the kernels' parameters and their order. They take one batch axis, so any others that
 * don't join it are looped over here. */
#include "base/args/attention.h"

#include "gpu/kernels/attention_params.h"
#include "gpu/primitives.h"

/* Up to this many queries would leave a tile almost empty. */
#define FEW_QUERIES 4

typedef struct attention_plan {
    sbi_job *job;
    attention_params params;
    gpu_shape batch;
    gpu_strides strides[AT_COUNT]; /* along the batch */
    void *buffers[AT_COUNT];
} attention_plan;

static void describe_views(attention_plan *plan, const sbi_view **views) {
    static const sbi_view absent;
    const int n = views[AT_Q]->ndim;
    for (int i = 0; i < AT_COUNT; i++) {
        plan->params.present |= (uint32_t)(views[i] != NULL) << i;
        views[i] = views[i] ? views[i] : &absent;
        plan->buffers[i] = views[i]->memory;
    }
    sbi_gpu_layout(&plan->batch, plan->strides, views, AT_COUNT, 0, n - 3);
    for (int i = 0; i < AT_COUNT; i++) {
        const int64_t *strides = views[i]->strides;
        plan->params.views[i] =
            (attention_view){views[i]->offset, plan->strides[i].steps[plan->batch.ndim - 1],
                             strides[n - 3], strides[n - 2], strides[n - 1]};
    }
}

static attention_params sizes_of(const sbi_attention_args *args) {
    const int n = args->q.ndim;
    attention_params p = {.heads = args->q.shape[n - 3],
                          .group = args->q.shape[n - 3] / args->k.shape[n - 3],
                          .queries = args->q.shape[n - 2],
                          .keys = args->k.shape[n - 2],
                          .dim = args->q.shape[n - 1],
                          .width = args->v.shape[n - 1]};
    p.lowest = args->causal && args->window > 0 ? args->diagonal + 1 - args->window : -p.queries;
    p.highest = args->causal ? args->diagonal : p.keys;
    p.scale =
        (float)(args->has_scale ? args->scale : 1 / __builtin_sqrt((double)sbi_max(p.dim, 1)));
    return p;
}

static int threads_of(const attention_plan *plan) {
    return plan->job->tiles->ATTENTION_QUERIES * ATTENTION_THREADS_A_ROW;
}

/* `units` times `slices` groups for each element of the batch. */
static sb_status launch(const attention_plan *plan, const char *kernel, int64_t units,
                        int64_t slices) {
    const int threads = threads_of(plan);
    const int64_t inner = plan->batch.sizes[plan->batch.ndim - 1];
    for (int64_t outer = 0; outer < plan->batch.count / inner; outer++) {
        attention_params part = plan->params;
        part.slices = slices;
        for (int64_t axis = plan->batch.ndim - 2, rest = outer; axis >= 0;
             rest /= plan->batch.sizes[axis--]) {
            for (int i = 0; i < AT_COUNT; i++) {
                part.views[i].offset +=
                    rest % plan->batch.sizes[axis] * plan->strides[i].steps[axis];
            }
        }
        SBI_TRY(sbi_job_launch(plan->job, kernel, inner * units * slices, threads, &part,
                               sizeof part, plan->buffers, AT_COUNT));
    }
    return SB_OK;
}

/* A group for each tile of queries or of keys, and each `slice` of the columns that it writes. */
static sb_status launch_tiles(const attention_plan *plan, const char *kernel, bool by_key,
                              int64_t columns, int64_t slice) {
    const int own = plan->job->tiles->ATTENTION_QUERIES;
    const attention_params *p = &plan->params;
    const int64_t tiles = by_key ? p->heads / p->group * sbi_ceil_div(p->keys, own)
                                 : p->heads * sbi_ceil_div(p->queries, own);
    return launch(plan, kernel, tiles, sbi_max(sbi_ceil_div(columns, slice), 1));
}

static sb_status forward(const attention_plan *plan) {
    SBI_TRY(launch_tiles(plan, "attention_tops", false, 1, 1));
    return launch_tiles(plan, "attention_results", false, plan->params.width, 2 * ATTENTION_PANEL);
}

/* Only one of the two kernels is shown the bias's gradient. */
static sb_status backward(attention_plan *plan, const sbi_attention_args *args) {
    attention_params *p = &plan->params;
    const bool sums_bias = args->grad_bias && args->grad_bias->shape[args->q.ndim - 2] < p->queries;
    const uint32_t others = p->present & ~(1u << AT_GRAD_BIAS), all = p->present;
    SBI_TRY(launch_tiles(plan, "attention_terms", false, 1, 1));
    if (args->grad_q || (args->grad_bias && !sums_bias)) {
        p->present = sums_bias ? others : all;
        SBI_TRY(launch_tiles(plan, "attention_by_query", false, args->grad_q ? p->dim : 0,
                             2 * ATTENTION_PANEL));
    }
    if (args->grad_k || args->grad_v || sums_bias) {
        p->present = sums_bias ? all : others;
        const int64_t columns = sbi_max(args->grad_k ? p->dim : 0, args->grad_v ? p->width : 0);
        SBI_TRY(launch_tiles(plan, "attention_by_key", true, columns, ATTENTION_PANEL));
    }
    return SB_OK;
}

/* Room with q's batch and heads. */
static sb_status borrow(sbi_job *job, sbi_view *room, const sbi_view *q, int64_t rows,
                        int64_t columns) {
    sbi_view like = *q;
    like.shape[q->ndim - 2] = rows;
    like.shape[q->ndim - 1] = columns;
    return sbi_job_temporary(job, room, SB_FLOAT32, like.ndim, like.shape);
}

static sb_status decode(attention_plan *plan, const sbi_view **views) {
    attention_params *p = &plan->params;
    const int threads = threads_of(plan);
    const int64_t reach = sbi_max(1, sbi_min(p->keys, p->highest - p->lowest + 1)),
                  rows = p->heads * p->queries;
    p->spans = sbi_ceil_div(reach, threads);
    p->blocks = sbi_ceil_div(reach, SBI_DOT_BLOCK);
    sbi_view lists, parts;
    SBI_TRY(borrow(plan->job, &lists, views[AT_Q], p->queries,
                   p->spans * ATTENTION_LIST_SIZE(threads)));
    SBI_TRY(borrow(plan->job, &parts, views[AT_Q], p->queries, p->blocks * (p->width + 1)));
    views[AT_LISTS] = &lists;
    views[AT_PARTS] = &parts;
    describe_views(plan, views);
    SBI_TRY(launch(plan, "attention_lists", rows, p->spans));
    SBI_TRY(launch(plan, "attention_blocks", rows, p->blocks));
    return launch(plan, "attention_totals", rows, sbi_ceil_div(p->width, threads));
}

sb_status sbi_gpu_attention(sbi_job *job, const sbi_attention_args *args) {
    attention_plan plan = {.job = job, .params = sizes_of(args)};
    sbi_view spare; /* for the terms, or for statistics that the caller does not keep */
    if (args->grad || !args->statistics) {
        SBI_TRY(borrow(job, &spare, &args->q, 2, plan.params.queries));
    }
    const sbi_view *views[AT_COUNT] = {&args->q,
                                       &args->k,
                                       &args->v,
                                       args->mask,
                                       args->bias,
                                       &args->out,
                                       args->statistics ? args->statistics : &spare,
                                       args->grad,
                                       args->grad ? &spare : NULL,
                                       args->grad_q,
                                       args->grad_k,
                                       args->grad_v,
                                       args->grad_bias};
    if (!args->grad && plan.params.queries <= FEW_QUERIES) {
        return decode(&plan, views);
    }
    describe_views(&plan, views);
    return args->grad ? backward(&plan, args) : forward(&plan);
}
