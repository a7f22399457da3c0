/* Attention on the CPU: the plan, and the choice of route. */

#include "cpu/attention_sight.h"
#include "cpu/primitives.h"

enum {
    GRAIN = 1 << 18,    /* the multiply-adds that are worth a thread */
    READING_COST = 10,  /* fetching k and v from memory costs as much as this many lanes */
    LONE_QUERY_COST = 3 /* a pass over k and v for one query costs as much as this many lanes */
};

static int threads_for(const sbi_attention_plan *plan) {
    const int64_t lanes =
        sbi_max(sbi_max(plan->queries, LONE_QUERY_COST), READING_COST / plan->group);
    const int64_t pairs = sbi_times(plan->heads * lanes, plan->keys);
    const int64_t each = (plan->dim + plan->value_dim) * (plan->args->grad ? 3 : 1);
    return sbi_threads_for(plan->exec, sbi_times(pairs, each), GRAIN);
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
