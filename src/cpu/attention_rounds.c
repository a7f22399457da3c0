/* Sharing the backward pass among threads. With enough key heads a task takes a whole one, and a
 * tile is visited once. Otherwise there are two rounds, one split by queries and one by keys, so
 * that every sum still belongs to one task. */
#include "base/error.h"
#include "base/pool.h"
#include "cpu/attention_backward.h"

/* A tile takes five products in one round, and seven in two. */
enum {
    ONE_ROUND_COST = 5,
    TWO_ROUNDS_COST = 7
};

typedef struct pass {
    const sbi_attention_plan *plan;
    bool for_queries, for_keys;
    int64_t parts, part_size; /* of each head's queries, or keys, if it is for only those */
    float *terms;
} pass;

static sbi_range part_of(const pass *r, int64_t part, int64_t count) {
    return (sbi_range){part * r->part_size, sbi_min(count, (part + 1) * r->part_size)};
}

/* Under causality the last queries and the first keys are the longest tasks, so they go first. */
static sb_status run_task(const void *argument, int64_t index) {
    const pass *r = argument;
    const sbi_attention_plan *plan = r->plan;
    const int64_t part = index % r->parts, heads = r->for_keys ? plan->group : 1;
    const int64_t head = index / r->parts * heads;
    const sbi_assignment own = {
        .heads = {head, head + heads},
        .queries = r->for_keys ? (sbi_range){0, plan->queries}
                               : part_of(r, r->parts - 1 - part, plan->queries),
        .keys = r->for_queries ? (sbi_range){0, plan->keys} : part_of(r, part, plan->keys),
        .for_queries = r->for_queries,
        .for_keys = r->for_keys,
        .terms = r->terms};
    return sbi_attention_differentiate(plan, &own);
}

/* One of two rounds. Parts of several tiles share their set-up, where there are tasks to spare. */
static sb_status run_split(pass r, int64_t heads, int64_t length) {
    const int64_t tiles = sbi_ceil_div(length, SBI_SIDE);
    r.part_size = sbi_max(1, sbi_min(4, heads * tiles / (8 * r.plan->threads))) * SBI_SIDE;
    r.parts = sbi_ceil_div(length, r.part_size);
    return sbi_parallel_for(r.plan->threads, heads * r.parts, run_task, &r);
}

static sb_status run_rounds(const sbi_attention_plan *plan, float *terms) {
    const sbi_attention_args *args = plan->args;
    const int64_t key_heads = plan->heads / plan->group;
    const bool for_keys = args->grad_k || args->grad_v || args->grad_bias;
    if (for_keys &&
        sbi_round_up(key_heads, plan->threads) * ONE_ROUND_COST <= key_heads * TWO_ROUNDS_COST) {
        return sbi_parallel_for(plan->threads, key_heads, run_task,
                                &(pass){plan, true, true, .parts = 1, .terms = terms});
    }
    SBI_TRY(
        run_split((pass){plan, .for_queries = true, .terms = terms}, plan->heads, plan->queries));
    return for_keys
               ? run_split((pass){plan, .for_keys = true, .terms = terms}, key_heads, plan->keys)
               : SB_OK;
}

sb_status sbi_attention_backward(const sbi_attention_plan *plan) {
    sbi_space space = {.shared = true};
    SBI_TRY(sbi_space_open_floats(&space, 3 * plan->heads, sbi_round_up(plan->queries, SBI_SIDE)));
    return sbi_space_close(&space, run_rounds(plan, (float *)space.memory));
}
