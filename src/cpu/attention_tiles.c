/* The forward pass for many queries. A task takes 64 of one head as lanes, or all the queries of
 * several heads that share their keys. It sweeps the keys twice: for the scores and their maxima,
 * and then for the weights and their products with v. */
#include <string.h>

#include "base/error.h"
#include "base/pool.h"
#include "cpu/attention_sight.h"
#include "cpu/cast.h"

/* The most tiles of scores that wait for the second sweep; any more are computed again. */
enum {
    MOST_HELD = 192
};

typedef struct scores {
    _Alignas(64) float tile[SBI_TILE];
    sbi_sight sight;
    int64_t key;
} scores;

typedef struct job {
    const sbi_attention_plan *plan;
    int64_t heads, bands; /* a group's heads come in `bands` tasks of up to `heads` */
    int64_t tiles, tasks;
} job;

/* Lane h * count + i is query + i of head + h. */
typedef struct share {
    int64_t head, heads, query, count;
} share;

typedef struct task {
    const job *job;
    const sbi_attention_plan *plan;
    int64_t index, key_head;
    share own;
    sbi_range keys;
    float *lanes, *rows, *bias, *top, *sums;
    sbi_dots dots; /* with v's columns, and last with ones */
    scores *held;
} task;

/* A head's last queries go first: if it is causal, they are the longest tasks. */
static share share_of(const job *j, int64_t index) {
    const int64_t group = j->plan->group, band = index / j->tiles;
    const int64_t first = band % j->bands * j->heads;
    const int64_t query = (j->tiles - 1 - index % j->tiles) * SBI_SIDE;
    return (share){band / j->bands * group + first, sbi_min(j->heads, group - first), query,
                   sbi_min(SBI_SIDE, j->plan->queries - query)};
}

static void lay_out(task *t, sbi_space *space) {
    const sbi_attention_plan *plan = t->plan;
    const int64_t widest = sbi_max(SBI_SIDE, sbi_max(plan->dim, plan->value_dim));
    t->top = sbi_space_floats(space, 1, SBI_SIDE);
    t->sums = sbi_space_floats(space, 1, SBI_SIDE);
    t->lanes = sbi_space_floats(space, plan->dim, SBI_SIDE);
    t->rows = sbi_space_floats(space, SBI_SIDE, sbi_attention_pitch(widest));
    t->bias = sbi_space_floats(space, plan->args->bias != NULL, SBI_TILE);
    t->dots = sbi_space_dots(space, plan->value_dim + 1);
    t->held = sbi_space_carve(space, sbi_min(sbi_ceil_div(plan->keys, SBI_SIDE), MOST_HELD) + 1,
                              sizeof(scores));
}

/* Some columns of q or of the bias, with a row for each lane. */
static sbi_matrix rows_of_lanes(const task *t, const sbi_view *view, int64_t first, int64_t width) {
    const share *own = &t->own;
    if (own->heads == 1) {
        return sbi_matrix_at(sbi_attention_head(view, own->head), own->query, first);
    }
    const int64_t pitch = sbi_attention_pitch(width);
    for (int64_t h = 0; h < own->heads; h++) {
        t->plan->kernels->stage(t->rows + h * own->count * pitch, pitch,
                                sbi_matrix_at(sbi_attention_head(view, own->head + h), 0, first),
                                own->count, width);
    }
    return (sbi_matrix){t->rows, pitch, 1};
}

/* False if no lane sees any of the tile's keys. */
static bool look(const task *t, int64_t key, sbi_sight *sight) {
    uint64_t seen[SBI_SIDE], *next = seen;
    bool any = false;
    for (int64_t h = 0; h < t->own.heads; h++, next += t->own.count) {
        if (sbi_attention_look(t->plan, t->own.head + h, t->own.query, t->own.count, key, next)) {
            any = true;
        } else if (t->own.heads > 1) {
            memset(next, 0, (size_t)t->own.count * sizeof *next);
        }
    }
    if (any) {
        memset(next, 0, (size_t)(seen + SBI_SIDE - next) * sizeof *next);
        t->plan->kernels->summarize(sight, seen);
    }
    return any;
}

static bool score(const task *t, scores *s, int64_t key) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_attention_args *args = plan->args;
    if (!look(t, key, &s->sight)) {
        return false;
    }
    s->key = key;
    const bool is_last = key + SBI_SIDE >= t->keys.end;
    sbi_upcoming next = {0};
    sbi_attention_expect(&next, is_last ? &args->v : &args->k, t->key_head,
                         is_last ? t->held->key : key + SBI_SIDE);
    const sbi_matrix k = sbi_matrix_at(sbi_attention_head(&args->k, t->key_head), key, 0);
    plan->kernels->multiply(s->tile, &s->sight, k, t->lanes, plan->dim, &next);
    sbi_scoring scoring = {plan->scale, NULL};
    if (args->bias) {
        const int64_t steps = sbi_min(SBI_SIDE, plan->keys - key);
        const sbi_matrix bias = sbi_matrix_transposed(rows_of_lanes(t, args->bias, key, steps));
        scoring = sbi_attention_scoring(plan, t->bias, bias, steps, t->own.heads * t->own.count);
    }
    plan->kernels->score(s->tile, &s->sight, scoring, t->top);
    return true;
}

/* After the last keys comes the result, and then, if this thread gets it, the next task. */
static void expect_after(const task *t, int64_t key, sbi_upcoming *next) {
    const sbi_attention_args *args = t->plan->args;
    if (key + SBI_SIDE < t->keys.end) {
        sbi_attention_expect(next, &args->v, t->key_head, key + SBI_SIDE);
        return;
    }
    sbi_attention_expect(next, &args->out, t->own.head, t->own.query);
    if (t->index + 1 < t->job->tasks) {
        const share other = share_of(t->job, t->index + 1);
        sbi_attention_expect(next, &args->q, other.head, other.query);
        if (other.head != t->own.head) {
            sbi_attention_expect(next, &args->k, other.head / t->plan->group, 0);
        }
    }
}

static sb_status weigh(task *t, scores *s) {
    const sbi_attention_plan *plan = t->plan;
    const int64_t pitch = sbi_attention_pitch(plan->value_dim);
    const sbi_matrix v = sbi_matrix_at(sbi_attention_head(&plan->args->v, t->key_head), s->key, 0);
    plan->kernels->weigh(s->tile, &s->sight, t->top);
    plan->kernels->stage(t->rows, pitch, v, sbi_min(SBI_SIDE, t->keys.end - s->key),
                         plan->value_dim);
    sbi_upcoming next = {0};
    expect_after(t, s->key, &next);
    plan->kernels->accumulate(&t->dots, &s->sight, s->tile, t->rows, pitch, &next);
    return sbi_exec_check(plan->exec);
}

static void deliver(const task *t) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_attention_args *args = plan->args;
    const share *own = &t->own;
    const int64_t width = plan->value_dim;
    sbi_matrix to = {t->rows, width, 1};
    if (own->heads == 1) {
        to = sbi_matrix_at(sbi_attention_head(&args->out, own->head), own->query, 0);
    }
    plan->kernels->deliver(&t->dots, &(sbi_delivery){to, own->heads * own->count, width,
                                                     SBI_DELIVER_QUOTIENT, .last = t->sums});
    for (int64_t h = 0; h < own->heads; h++) {
        const sbi_matrix out = sbi_attention_head(&args->out, own->head + h);
        for (int64_t i = 0; own->heads > 1 && i < own->count; i++) {
            sbi_move_line((sbi_line){out.data + i * out.row, out.column, width, SB_FLOAT32},
                          (sbi_line){t->rows + (h * own->count + i) * width, 1, width, SB_FLOAT32});
        }
        if (args->statistics) {
            float *tops = sbi_attention_head(args->statistics, own->head + h).data + own->query;
            const size_t bytes = (size_t)own->count * sizeof *tops;
            memcpy(tops, t->top + h * own->count, bytes);
            memcpy(tops + plan->queries, t->sums + h * own->count, bytes);
        }
    }
}

static sb_status sweep(task *t) {
    const sbi_attention_plan *plan = t->plan;
    sbi_attention_pack(plan, t->lanes, rows_of_lanes(t, &plan->args->q, 0, plan->dim),
                       t->own.heads * t->own.count, plan->dim);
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
    return sbi_exec_check(plan->exec);
}

static sb_status run_task(const void *argument, int64_t index) {
    const job *j = argument;
    task t = {.job = j, .plan = j->plan, .index = index, .own = share_of(j, index)};
    t.key_head = t.own.head / j->plan->group;
    t.keys = sbi_attention_reach(j->plan, (sbi_range){t.own.query, t.own.query + t.own.count});
    sbi_space space = {0};
    lay_out(&t, &space);
    SBI_TRY(sbi_space_open(&space));
    lay_out(&t, &space);
    return sbi_space_close(&space, sweep(&t));
}

sb_status sbi_attention_by_tiles(const sbi_attention_plan *plan) {
    /* Heads share a task up to a whole tile, but only up to a panel if threads would be idle. */
    const int64_t key_heads = plan->heads / plan->group;
    const int64_t lanes = key_heads >= plan->threads ? SBI_SIDE : plan->base->panel;
    job j = {.plan = plan,
             .bands = sbi_ceil_div(plan->group, sbi_max(1, lanes / plan->queries)),
             .tiles = sbi_ceil_div(plan->queries, SBI_SIDE)};
    j.heads = sbi_ceil_div(plan->group, j.bands);
    j.tasks = key_heads * j.bands * j.tiles;
    return sbi_parallel_for(plan->threads, j.tasks, run_task, &j);
}
