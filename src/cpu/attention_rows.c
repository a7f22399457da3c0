/* The forward pass for a few queries, as in decoding. A unit is one query of up to 8 heads that
 * share their keys, so k and v are read once, where they lie. It takes its visible keys a block at
 * a time. With too few units for the threads, those share each unit's blocks. */
#include <string.h>

#include "base/error.h"
#include "base/pool.h"
#include "cpu/attention_keys.h"
#include "math/bits.h"

enum {
    BLOCK = SBI_DOT_BLOCK,
    LEAST_SHARE = 2 /* the blocks that are worth a task */
};

typedef struct job {
    const sbi_attention_plan *plan;
    int64_t heads, bands; /* a group's heads come in `bands` units of up to `heads` */
    int64_t blocks;       /* the most that a query has */
    int64_t parts;        /* the tasks that share a unit */
    float *shared;        /* all units' records, if there are several parts */
} job;

/* A block's record is, for each head: its scores or weights; their maximum; their sum; and their
 * products with v. */
typedef struct record {
    float *weights, *tops, *sums, *chains;
} record;

typedef struct task {
    const job *job;
    const sbi_attention_plan *plan;
    int64_t head, heads, query;
    sbi_range blocks;
    float *records;
    float *q, *gathered, *bias;
} task;

static int64_t chains_pitch(const sbi_attention_plan *plan) {
    return sbi_round_up(plan->value_dim, 16);
}

static int64_t q_pitch(const sbi_attention_plan *plan) {
    return plan->dim < BLOCK ? BLOCK : sbi_attention_pitch(plan->dim);
}

static int64_t record_size(const job *j) {
    return j->heads * (BLOCK + chains_pitch(j->plan)) + 2 * SBI_FEW_ROWS;
}

static record record_at(const task *t, int64_t index) {
    const int64_t heads = t->job->heads;
    float *weights = t->records + index * record_size(t->job), *chains = weights + heads * BLOCK;
    float *tops = chains + heads * chains_pitch(t->plan);
    return (record){weights, tops, tops + SBI_FEW_ROWS, chains};
}

/* The block's rows of k or v, with a column stride of 1. */
static sbi_matrix rows_of(const task *t, const sbi_view *view, const sbi_key_block *b) {
    const sbi_matrix x = sbi_attention_head(view, t->head / t->plan->group);
    if (b->count > 0 && b->is_range && x.column == 1) {
        return sbi_matrix_at(x, b->keys[0], 0);
    }
    const int64_t width = view->shape[view->ndim - 1], pitch = sbi_attention_pitch(width);
    for (int64_t i = 0; i < b->count; i++) {
        t->plan->kernels->stage(t->gathered + i * pitch, pitch,
                                sbi_matrix_at(x, sbi_key_at(b, i), 0), 1, width);
    }
    return (sbi_matrix){t->gathered, pitch, 1};
}

static void score_block(const task *t, const sbi_key_block *b, record r) {
    const sbi_attention_plan *plan = t->plan;
    if (b->count > 0 && plan->dim > 0) {
        plan->kernels->row_dots(&(sbi_product){t->heads,
                                               b->count,
                                               plan->dim,
                                               {t->q, q_pitch(plan), 1},
                                               sbi_matrix_transposed(rows_of(t, &plan->args->k, b)),
                                               {r.weights, BLOCK, 1}});
    } else {
        memset(r.weights, 0, (size_t)t->heads * BLOCK * sizeof(float));
    }
    for (int64_t h = 0; h < t->heads; h++) {
        if (plan->args->bias) {
            const sbi_matrix bias = sbi_attention_head(plan->args->bias, t->head + h);
            for (int64_t i = 0; i < b->count; i++) {
                t->bias[i] = *sbi_matrix_at(bias, t->query, sbi_key_at(b, i)).data;
            }
        }
        r.tops[h] =
            plan->kernels->score_row(r.weights + h * BLOCK, b->count,
                                     (sbi_scoring){plan->scale, plan->args->bias ? t->bias : NULL});
    }
}

static float top_of(const task *t, int64_t h) {
    float top = -__builtin_inff();
    for (int64_t i = 0; i < t->job->blocks; i++) {
        const float own = record_at(t, i).tops[h];
        top = own > top ? own : top;
    }
    return top == -__builtin_inff() ? 0 : top;
}

static void weigh_block(const task *t, const sbi_key_block *b, record r, const float *tops) {
    const sbi_attention_plan *plan = t->plan;
    for (int64_t h = 0; h < t->heads; h++) {
        plan->kernels->weigh_row(r.weights + h * BLOCK, b->count, tops[h]);
    }
    plan->kernels->row_products(&(sbi_product){t->heads,
                                               plan->value_dim,
                                               b->count,
                                               {r.weights, BLOCK, 1},
                                               rows_of(t, &plan->args->v, b),
                                               {r.chains, chains_pitch(plan), 1}},
                                r.sums);
}

static sb_status score(task *t) {
    const sbi_attention_plan *plan = t->plan;
    for (int64_t h = 0, pitch = q_pitch(plan); h < t->heads; h++) {
        const sbi_matrix q = sbi_attention_head(&plan->args->q, t->head + h);
        plan->kernels->stage(t->q + h * pitch, pitch, sbi_matrix_at(q, t->query, 0), 1, plan->dim);
    }
    sbi_key_cursor c = sbi_keys_from(t->plan, t->head, t->query, t->blocks.begin);
    for (int64_t i = t->blocks.begin; i < t->blocks.end; i++) {
        sbi_key_block b;
        sbi_keys_take(&c, &b);
        score_block(t, &b, record_at(t, i));
        SBI_TRY(sbi_exec_check(plan->exec));
    }
    return SB_OK;
}

static sb_status weigh(task *t) {
    float tops[SBI_FEW_ROWS];
    for (int64_t h = 0; h < t->heads; h++) {
        tops[h] = top_of(t, h);
    }
    sbi_key_cursor c = sbi_keys_from(t->plan, t->head, t->query, t->blocks.begin);
    for (int64_t i = t->blocks.begin; i < t->blocks.end; i++) {
        sbi_key_block b;
        sbi_keys_take(&c, &b);
        weigh_block(t, &b, record_at(t, i), tops);
        SBI_TRY(sbi_exec_check(t->plan->exec));
    }
    return SB_OK;
}

/* The first block's chains serve as the totals, with the addition of +0 left for last. */
static sb_status deliver(task *t) {
    const sbi_attention_plan *plan = t->plan;
    const int64_t size = record_size(t->job), later = t->job->blocks - 1;
    const record r = record_at(t, 0);
    if (later > 0) {
        plan->base->add_chains(r.chains, r.chains + size, size, later,
                               t->heads * chains_pitch(plan));
        plan->base->add_chains(r.sums, r.sums + size, size, later, t->heads);
    }
    for (int64_t h = 0; h < t->heads; h++) {
        const sbi_matrix out =
            sbi_matrix_at(sbi_attention_head(&plan->args->out, t->head + h), t->query, 0);
        const float sum = r.sums[h];
        float *row = r.chains + h * chains_pitch(plan);
        for (int64_t c = 0; c < plan->value_dim; c++) {
            row[c] = (0 + row[c]) / sum;
        }
        for (int64_t c = 0; c < plan->value_dim; c++) {
            out.data[c * out.column] = sum != 0 ? sbi_canonical(row[c]) : 0;
        }
        if (plan->args->statistics) {
            float *top = sbi_attention_head(plan->args->statistics, t->head + h).data + t->query;
            top[0] = top_of(t, h);
            top[plan->queries] = sum;
        }
    }
    return SB_OK;
}

static sb_status run_unit(task *t) {
    SBI_TRY(score(t));
    SBI_TRY(weigh(t));
    return deliver(t);
}

static void lay_out(task *t, sbi_space *space, int64_t unit) {
    const job *j = t->job;
    const int64_t dim = t->plan->dim, value_dim = t->plan->value_dim;
    t->q = sbi_space_floats(space, j->heads, q_pitch(t->plan));
    t->bias = sbi_space_floats(space, 1, BLOCK);
    t->records = j->shared ? j->shared + unit * j->blocks * record_size(j)
                           : sbi_space_floats(space, j->blocks, record_size(j));
    t->gathered = sbi_space_floats(space, BLOCK, sbi_attention_pitch(sbi_max(dim, value_dim)));
}

typedef struct phase {
    const job *job;
    sb_status (*run)(task *t);
    int64_t parts;
} phase;

static sb_status run_task(const void *argument, int64_t index) {
    const phase *p = argument;
    const job *j = p->job;
    const sbi_attention_plan *plan = j->plan;
    const int64_t unit = index / p->parts, part = index % p->parts, band = unit / plan->queries;
    const int64_t first = band % j->bands * j->heads;
    task t = {.job = j,
              .plan = plan,
              .head = band / j->bands * plan->group + first,
              .heads = sbi_min(j->heads, plan->group - first),
              .query = unit % plan->queries,
              .blocks = {j->blocks * part / p->parts, j->blocks * (part + 1) / p->parts}};
    sbi_space space = {0};
    lay_out(&t, &space, unit);
    SBI_TRY(sbi_space_open(&space));
    lay_out(&t, &space, unit);
    return sbi_space_close(&space, p->run(&t));
}

static sb_status run_shared(const job *j, int64_t units) {
    const int threads = j->plan->threads;
    SBI_TRY(sbi_parallel_for(threads, units * j->parts, run_task, &(phase){j, score, j->parts}));
    SBI_TRY(sbi_parallel_for(threads, units * j->parts, run_task, &(phase){j, weigh, j->parts}));
    return sbi_parallel_for(1, units, run_task, &(phase){j, deliver, 1});
}

/* Whether heads of one group may see different keys. */
static bool sight_varies(const sbi_attention_plan *plan) {
    bool varies = false;
    for (int i = 0; i < plan->gate_count; i++) {
        varies |= plan->gates[i].view->strides[plan->gates[i].view->ndim - 3] != 0;
    }
    return varies;
}

sb_status sbi_attention_by_rows(const sbi_attention_plan *plan) {
    const sbi_range keys = sbi_attention_reach(plan, (sbi_range){0, plan->queries});
    job j = {.plan = plan,
             .bands = sight_varies(plan) ? plan->group : sbi_ceil_div(plan->group, SBI_FEW_ROWS),
             .blocks = sbi_ceil_div(sbi_max(keys.end - keys.begin, 1), BLOCK)};
    j.heads = sbi_ceil_div(plan->group, j.bands);
    const int64_t units = plan->heads / plan->group * j.bands * plan->queries;
    const bool balanced = 4 * sbi_round_up(units, plan->threads) <= 5 * units;
    j.parts = sbi_min(j.blocks / LEAST_SHARE, sbi_ceil_div(4 * plan->threads, units));
    if (balanced || j.parts < 2) {
        return sbi_parallel_for(plan->threads, units, run_task, &(phase){&j, run_unit, 1});
    }
    sbi_space space = {.shared = true};
    SBI_TRY(sbi_space_open_floats(&space, units * j.blocks, record_size(&j)));
    j.shared = (float *)space.memory;
    return sbi_space_close(&space, run_shared(&j, units));
}
