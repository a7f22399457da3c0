/* The forward pass for many queries. A task takes 64 of one head, as lanes, and sweeps the keys
 * twice: for the scores and their maxima, and then for the weights and their products with v. */
#include "base/error.h"
#include "base/pool.h"
#include "cpu/attention.h"

/* The most tiles of scores that wait for the second sweep; any more are computed again. */
enum {
    MOST_HELD = 192
};

typedef struct scores {
    _Alignas(64) float tile[SBI_TILE];
    sbi_sight sight;
    int64_t key;
} scores;

typedef struct task {
    const sbi_attention_plan *plan;
    int64_t head, query, count;
    sbi_range keys;
    sbi_matrix k, v;
    float *lanes, *values, *bias, *top;
    sbi_dots dots; /* with v's columns, and last with ones */
    scores *held;
} task;

static void lay_out(task *t, sbi_space *space) {
    const sbi_attention_plan *plan = t->plan;
    t->top = sbi_space_floats(space, 1, SBI_SIDE);
    t->lanes = sbi_space_floats(space, plan->dim, SBI_SIDE);
    t->values = sbi_space_floats(space, SBI_SIDE, sbi_attention_pitch(plan->value_dim));
    t->bias = sbi_space_floats(space, plan->args->bias != NULL, SBI_TILE);
    t->dots = sbi_space_dots(space, plan->value_dim + 1);
    t->held = sbi_space_carve(space, sbi_min(sbi_ceil_div(plan->keys, SBI_SIDE), MOST_HELD) + 1,
                              sizeof(scores));
}

/* False if no query sees any of the tile's keys. */
static bool score(const task *t, scores *s, int64_t key) {
    const sbi_attention_plan *plan = t->plan;
    uint64_t seen[SBI_SIDE];
    if (!sbi_attention_look(plan, t->head, t->query, t->count, key, seen)) {
        return false;
    }
    for (int64_t i = t->count; i < SBI_SIDE; i++) {
        seen[i] = 0;
    }
    plan->kernels->summarize(&s->sight, seen);
    s->key = key;
    sbi_upcoming next =
        key + SBI_SIDE < t->keys.end
            ? sbi_attention_upcoming(t->k, key + SBI_SIDE, t->keys.end, plan->dim)
            : sbi_attention_upcoming(t->v, t->held->key, t->keys.end, plan->value_dim);
    plan->kernels->multiply(s->tile, &s->sight, sbi_matrix_at(t->k, key, 0), t->lanes, plan->dim,
                            &next);
    sbi_scoring scoring = {plan->scale, NULL};
    if (plan->args->bias) {
        const sbi_matrix bias =
            sbi_matrix_at(sbi_attention_head(plan->args->bias, t->head), t->query, key);
        scoring = sbi_attention_scoring(plan, t->bias, sbi_matrix_transposed(bias),
                                        sbi_min(SBI_SIDE, plan->keys - key), t->count);
    }
    plan->kernels->score(s->tile, &s->sight, scoring, t->top);
    return true;
}

static sb_status weigh(task *t, scores *s) {
    const sbi_attention_plan *plan = t->plan;
    const int64_t width = plan->value_dim, pitch = sbi_attention_pitch(width);
    plan->kernels->stage(t->values, pitch, sbi_matrix_at(t->v, s->key, 0),
                         sbi_min(SBI_SIDE, t->keys.end - s->key), width);
    plan->kernels->weigh(s->tile, &s->sight, t->top);
    sbi_upcoming next = sbi_attention_upcoming(t->v, s->key + SBI_SIDE, t->keys.end, width);
    plan->kernels->accumulate(&t->dots, &s->sight, s->tile, t->values, pitch, &next);
    return sbi_exec_check(plan->exec);
}

static void deliver(const task *t) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_matrix out =
        sbi_matrix_at(sbi_attention_head(&plan->args->out, t->head), t->query, 0);
    plan->kernels->deliver(
        &t->dots, &(sbi_delivery){out, t->count, 0, plan->value_dim, SBI_DELIVER_QUOTIENT});
    if (plan->args->statistics) {
        float *tops = sbi_attention_head(plan->args->statistics, t->head).data + t->query;
        for (int64_t i = 0; i < t->count; i++) {
            tops[i] = t->top[i];
        }
        const sbi_matrix sums = {tops + plan->queries, 1, 1};
        plan->kernels->deliver(
            &t->dots, &(sbi_delivery){sums, t->count, plan->value_dim, 1, SBI_DELIVER_SCALED, 1});
    }
}

static sb_status sweep(task *t) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_matrix q = sbi_matrix_at(sbi_attention_head(&plan->args->q, t->head), t->query, 0);
    sbi_attention_pack(plan, t->lanes, q, t->count, plan->dim);
    for (int i = 0; i < SBI_SIDE; i++) {
        t->top[i] = -__builtin_inff();
    }
    int64_t held = 0, resume = t->keys.end;
    for (int64_t key = t->keys.begin / SBI_SIDE * SBI_SIDE; key < t->keys.end; key += SBI_SIDE) {
        if (score(t, &t->held[held], key)) {
            resume = held == MOST_HELD ? sbi_min(resume, key) : resume;
            held += held < MOST_HELD;
            SBI_TRY(sbi_exec_check(plan->exec));
        }
    }
    for (int i = 0; i < SBI_SIDE; i++) {
        t->top[i] = t->top[i] == -__builtin_inff() ? 0 : t->top[i];
    }
    for (int64_t i = 0; i < held; i++) {
        SBI_TRY(weigh(t, &t->held[i]));
    }
    for (int64_t key = resume; key < t->keys.end; key += SBI_SIDE) {
        SBI_TRY(score(t, t->held, key) ? weigh(t, t->held) : SB_OK);
    }
    deliver(t);
    return SB_OK;
}

/* A head's last queries go first: if it is causal, they are the longest tasks. */
static sb_status run_task(const void *argument, int64_t index) {
    const sbi_attention_plan *plan = argument;
    const int64_t tiles = sbi_ceil_div(plan->queries, SBI_SIDE);
    task t = {.plan = plan, .head = index / tiles, .query = (tiles - 1 - index % tiles) * SBI_SIDE};
    t.count = sbi_min(SBI_SIDE, plan->queries - t.query);
    t.keys = sbi_attention_reach(plan, (sbi_range){t.query, t.query + t.count});
    t.k = sbi_attention_head(&plan->args->k, t.head / plan->group);
    t.v = sbi_attention_head(&plan->args->v, t.head / plan->group);
    sbi_space space = {0};
    lay_out(&t, &space);
    SBI_TRY(sbi_space_open(&space));
    lay_out(&t, &space);
    return sbi_space_close(&space, sweep(&t));
}

sb_status sbi_attention_by_tiles(const sbi_attention_plan *plan) {
    return sbi_parallel_for(plan->threads, plan->heads * sbi_ceil_div(plan->queries, SBI_SIDE),
                            run_task, plan);
}
