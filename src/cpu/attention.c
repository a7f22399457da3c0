/* Attention on the CPU: the plan, the choice of route, and what the routes share. */
#include "cpu/attention.h"

#include <assert.h>
#include <string.h>

#include "cpu/lines.h"
#include "cpu/primitives.h"

enum {
    GRAIN = 1 << 18,    /* the multiply-adds that are worth a thread */
    READING_COST = 10,  /* fetching k and v from memory costs as much as this many lanes */
    LONE_QUERY_COST = 3 /* a pass over k and v for one query costs as much as this many lanes */
};

sbi_matrix sbi_attention_head(const sbi_view *view, int64_t head) {
    static const float nothing; /* for an empty view, whose memory may be NULL */
    const int last = view->ndim - 1;
    if (view->shape[last] == 0 || view->shape[last - 1] == 0) {
        return (sbi_matrix){(float *)&nothing, 0, 1};
    }
    return (sbi_matrix){(float *)sbi_view_address(view) + sbi_view_locate(view, last - 1, head),
                        view->strides[last - 1], view->strides[last]};
}

void sbi_attention_expect(sbi_upcoming *upcoming, const sbi_view *view, int64_t head,
                          int64_t first) {
    if (!view || view->strides[view->ndim - 1] != 1 || first >= view->shape[view->ndim - 2]) {
        return;
    }
    assert(upcoming->count < (int)SBI_COUNT(upcoming->each));
    const sbi_matrix x = sbi_matrix_at(sbi_attention_head(view, head), first, 0);
    upcoming->each[upcoming->count++] =
        (sbi_upcoming_rows){x.data, x.row, sbi_min(SBI_SIDE, view->shape[view->ndim - 2] - first),
                            view->shape[view->ndim - 1]};
}

void sbi_attention_pack(const sbi_attention_plan *plan, float *to, sbi_matrix x, int64_t n,
                        int64_t width) {
    const int panel = plan->base->panel;
    if (n < SBI_SIDE) {
        memset(to, 0, (size_t)width * SBI_SIDE * sizeof *to);
    }
    plan->base->pack(to, panel, width * panel, sbi_matrix_transposed(x), width, n);
}

sbi_scoring sbi_attention_scoring(const sbi_attention_plan *plan, float *room, sbi_matrix bias,
                                  int64_t steps, int64_t lanes) {
    const int panel = plan->base->panel;
    plan->base->pack(room, panel, SBI_SIDE * panel, bias, steps, lanes);
    return (sbi_scoring){plan->scale, room};
}

void sbi_dots_clear(sbi_dots *dots) {
    *dots = (sbi_dots){dots->chains, dots->totals, dots->width};
}

static int threads_for(const sbi_attention_plan *plan) {
    const double lanes =
        (double)sbi_max(sbi_max(plan->queries, LONE_QUERY_COST), READING_COST / plan->group);
    const double work = (double)plan->heads * lanes * (double)plan->keys *
                        (double)(plan->dim + plan->value_dim) * (plan->args->grad ? 3 : 1);
    return sbi_threads_for(plan->exec, work < 0x1p62 ? (int64_t)work : INT64_MAX, GRAIN);
}

static sb_status run(const sbi_attention_plan *plan) {
    if (plan->args->grad) {
        return sbi_attention_backward(plan);
    }
    /* Tiles cost a panel of lanes or more for each key head, and rows a pass for each query. */
    const int64_t by_rows = plan->queries * (LONE_QUERY_COST + plan->group);
    const bool few = plan->queries == 1 ||
                     by_rows <= sbi_round_up(plan->queries * plan->group, plan->base->panel);
    return few ? sbi_attention_by_rows(plan) : sbi_attention_by_tiles(plan);
}

sb_status sbi_cpu_attention(const sbi_exec *exec, const sbi_attention_args *args) {
    const int n = args->q.ndim;
    sbi_attention_plan plan = {.exec = exec,
                               .args = args,
                               .base = sbi_cpu_kernels(exec),
                               .group = args->q.shape[n - 3] / args->k.shape[n - 3],
                               .queries = args->q.shape[n - 2],
                               .keys = args->k.shape[n - 2],
                               .dim = args->q.shape[n - 1],
                               .value_dim = args->v.shape[n - 1]};
    plan.kernels = plan.base->attention;
    plan.heads = sbi_view_count(&args->out) / plan.queries / plan.value_dim;
    /* The default is the scalar that a caller would pass. */
    plan.scale =
        (float)(args->has_scale ? args->scale : 1 / __builtin_sqrt((double)sbi_max(plan.dim, 1)));
    plan.threads = threads_for(&plan);
    sb_status status = sbi_gates_open(&plan);
    if (status == SB_OK) {
        status = run(&plan);
    }
    sbi_gates_close(&plan);
    return status;
}
