/* A task of the backward pass. Each tile of probabilities is computed again, with keys for lanes,
 * and adds to the gradients of its keys and, turned round, of its queries. */
#include "cpu/attention_backward.h"

#include "base/error.h"
#include "cpu/attention_sight.h"
#include "math/bits.h"

typedef struct task {
    const sbi_assignment *own;
    const sbi_attention_plan *plan;
    sbi_range queries, keys;
    bool wants_q, wants_k, wants_v, wants_bias, sums_bias;

    int64_t head;
    sbi_matrix q, k, v, grad;
    int64_t key, key_count; /* the present tile's */

    float *k_lanes, *v_lanes, *k_rows, *q_rows, *grad_rows, *bias, *p, *slopes;
    sbi_dots grad_k, grad_v; /* the first ends with a column for the bias if that is summed */
    sbi_dots *grad_q;        /* one for each tile of queries */
} task;

static void lay_out(task *t, sbi_space *space) {
    const int64_t dim = t->plan->dim, value_dim = t->plan->value_dim;
    t->k_lanes = sbi_space_floats(space, dim, SBI_SIDE);
    t->v_lanes = sbi_space_floats(space, value_dim, SBI_SIDE);
    t->k_rows = sbi_space_floats(space, SBI_SIDE, sbi_attention_pitch(dim));
    t->q_rows = sbi_space_floats(space, SBI_SIDE, sbi_attention_pitch(dim));
    t->grad_rows = sbi_space_floats(space, SBI_SIDE, sbi_attention_pitch(value_dim));
    t->bias = sbi_space_floats(space, t->plan->args->bias != NULL, SBI_TILE);
    t->p = sbi_space_floats(space, sbi_max(SBI_SIDE, value_dim), SBI_SIDE); /* find_terms too */
    t->slopes = sbi_space_floats(space, sbi_max(SBI_SIDE, value_dim), SBI_SIDE);
    t->grad_k = sbi_space_dots(space, dim + t->sums_bias);
    t->grad_v = sbi_space_dots(space, value_dim);
    const int64_t tiles =
        t->wants_q ? sbi_ceil_div(t->queries.end - t->queries.begin, SBI_SIDE) : 0;
    t->grad_q = sbi_space_carve(space, tiles, sizeof *t->grad_q);
    float *chains = sbi_space_floats(space, tiles * 2 * SBI_SIDE, dim);
    for (int64_t i = 0; chains && i < tiles; i++) {
        t->grad_q[i] =
            (sbi_dots){chains + i * SBI_SIDE * dim, chains + (tiles + i) * SBI_SIDE * dim, dim};
    }
}

static sbi_query_terms terms_at(const task *t, int64_t query) {
    const int64_t length = sbi_round_up(t->plan->queries, SBI_SIDE);
    const float *top = t->own->terms + t->head * 3 * length + query;
    return (sbi_query_terms){top, top + length, top + 2 * length};
}

/* An inverse of 0 marks a query whose result was +0 by rule, or one past the last. */
static void find_terms(const task *t, int64_t query) {
    const sbi_attention_plan *plan = t->plan;
    const int64_t count = sbi_min(SBI_SIDE, plan->queries - query);
    const sbi_query_terms terms = terms_at(t, query);
    const float *tops = sbi_attention_head(plan->args->statistics, t->head).data + query;
    const float *sums = tops + plan->queries;
    for (int64_t i = 0; i < SBI_SIDE; i++) {
        ((float *)terms.top)[i] = i < count ? tops[i] : 0;
        ((float *)terms.inverse)[i] = i < count && sums[i] != 0 ? 1 / sums[i] : 0;
    }
    const sbi_matrix out = sbi_attention_head(&plan->args->out, t->head);
    sbi_attention_pack(plan, t->p, sbi_matrix_at(t->grad, query, 0), count, plan->value_dim);
    sbi_attention_pack(plan, t->slopes, sbi_matrix_at(out, query, 0), count, plan->value_dim);
    plan->kernels->lane_dots((float *)terms.center, t->p, t->slopes, plan->value_dim);
}

/* False if the tile has no visible pair. */
static bool look(const task *t, int64_t query, int64_t count, sbi_sight *by_query,
                 sbi_sight *by_key) {
    uint64_t seen[SBI_SIDE], any = 0, all = UINT64_MAX;
    if (!sbi_attention_look(t->plan, t->head, query, count, t->key, seen)) {
        return false;
    }
    const float *inverse = terms_at(t, query).inverse;
    for (int i = 0; i < SBI_SIDE; i++) {
        seen[i] = inverse[i] != 0 ? seen[i] : 0;
        any |= seen[i];
        all &= seen[i];
    }
    t->plan->kernels->summarize(by_query, seen);
    if (all != UINT64_MAX) {
        sbi_attention_transpose(seen);
    }
    t->plan->kernels->summarize(by_key, seen);
    return any != 0;
}

static void store_bias_gradient(const task *t, int64_t query, const sbi_sight *by_key) {
    const sbi_matrix to =
        sbi_matrix_at(sbi_attention_head(t->plan->args->grad_bias, t->head), query, t->key);
    const int width = t->plan->base->panel;
    for (int64_t lane = 0; lane < t->key_count; lane += width) {
        for (uint64_t steps = by_key->any[lane / width]; steps; steps &= steps - 1) {
            const int step = __builtin_ctzll(steps);
            const float *from = t->slopes + lane * SBI_SIDE + step * width;
            float *row = to.data + step * to.row + lane;
            for (int64_t j = 0, n = sbi_min(width, t->key_count - lane); j < n; j++) {
                row[j] = sbi_canonical(0 + from[j]);
            }
        }
    }
}

static void load_keys(const task *t) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_matrix k = sbi_matrix_at(t->k, t->key, 0), v = sbi_matrix_at(t->v, t->key, 0);
    sbi_attention_pack(plan, t->k_lanes, k, t->key_count, plan->dim);
    sbi_attention_pack(plan, t->v_lanes, v, t->key_count, plan->value_dim);
    if (t->wants_q) {
        plan->kernels->stage(t->k_rows, sbi_attention_pitch(plan->dim), k, t->key_count, plan->dim);
    }
}

/* What the next tile will read, in two lots, and what this one will deliver to. After the last
 * keys, the next head is likely to come to this thread. */
static void expect(const task *t, int64_t query, sbi_upcoming *reads, sbi_upcoming *writes) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_attention_args *args = plan->args;
    reads[0].count = reads[1].count = writes->count = 0;
    int64_t head = t->head, key = t->key;
    query += SBI_SIDE;
    if (query >= t->queries.end) {
        sbi_attention_expect(writes, t->wants_k ? args->grad_k : NULL, head / plan->group, key);
        sbi_attention_expect(writes, t->wants_v ? args->grad_v : NULL, head / plan->group, key);
        key = key + SBI_SIDE < t->keys.end ? key + SBI_SIDE : t->keys.begin;
        head += key == t->keys.begin;
        if (head == plan->heads) {
            return;
        }
        query = sbi_max(t->queries.begin, args->causal ? key - args->diagonal : 0);
        sbi_attention_expect(&reads[0], &args->k, head / plan->group, key);
        sbi_attention_expect(&reads[1], &args->v, head / plan->group, key);
    }
    sbi_attention_expect(&reads[0], &args->q, head, query);
    sbi_attention_expect(&reads[1], args->grad, head, query);
    sbi_attention_expect(&reads[0], t->own->for_queries && key == 0 ? &args->out : NULL, head,
                         query);
}

/* Fills `p` and `slopes`. */
static void differentiate(const task *t, int64_t query, int64_t count, const sbi_sight *by_key,
                          sbi_upcoming *reads) {
    const sbi_attention_plan *plan = t->plan;
    const struct sbi_attention_kernels *kernels = plan->kernels;
    const sbi_matrix q = {t->q_rows, sbi_attention_pitch(plan->dim), 1};
    const sbi_matrix grad = {t->grad_rows, sbi_attention_pitch(plan->value_dim), 1};
    kernels->stage(q.data, q.row, sbi_matrix_at(t->q, query, 0), count, plan->dim);
    kernels->multiply(t->p, by_key, q, t->k_lanes, plan->dim, &reads[0]);
    kernels->stage(grad.data, grad.row, sbi_matrix_at(t->grad, query, 0), count, plan->value_dim);
    kernels->multiply(t->slopes, by_key, grad, t->v_lanes, plan->value_dim, &reads[1]);
    sbi_scoring scoring = {plan->scale, NULL};
    if (plan->args->bias) {
        const sbi_matrix bias = sbi_attention_head(plan->args->bias, t->head);
        scoring = sbi_attention_scoring(plan, t->bias, sbi_matrix_at(bias, query, t->key), count,
                                        t->key_count);
    }
    kernels->differentiate(t->p, t->slopes, by_key, scoring, terms_at(t, query));
}

static sbi_dots *dots_of_queries(const task *t, int64_t query) {
    return &t->grad_q[(query - t->queries.begin) / SBI_SIDE];
}

/* Whether the present keys are the last that causality leaves to a tile of queries. */
static bool ends_queries(const task *t, int64_t query, int64_t count) {
    const int64_t end = sbi_attention_reach(t->plan, (sbi_range){query, query + count}).end;
    return t->wants_q && t->key == sbi_max(end - 1, 0) / SBI_SIDE * SBI_SIDE;
}

static void run_tile(task *t, int64_t query, int64_t count, const sbi_sight *by_query,
                     const sbi_sight *by_key) {
    const sbi_attention_plan *plan = t->plan;
    const struct sbi_attention_kernels *kernels = plan->kernels;
    const int64_t pitch = sbi_attention_pitch(plan->dim);
    sbi_upcoming reads[2], writes;
    expect(t, query, reads, &writes);
    sbi_attention_expect(&writes, ends_queries(t, query, count) ? plan->args->grad_q : NULL,
                         t->head, query);
    differentiate(t, query, count, by_key, reads);
    if (t->wants_v) {
        kernels->accumulate(&t->grad_v, by_key, t->p, t->grad_rows,
                            sbi_attention_pitch(plan->value_dim), &writes);
    }
    if (t->wants_k || t->sums_bias) {
        kernels->accumulate(&t->grad_k, by_key, t->slopes, t->q_rows, pitch, &writes);
    }
    if (t->wants_bias) {
        store_bias_gradient(t, query, by_key);
    }
    if (t->wants_q) {
        kernels->turn(t->p, t->slopes, by_query);
        kernels->accumulate(dots_of_queries(t, query), by_query, t->p, t->k_rows, pitch, &writes);
    }
}

static void deliver_to_queries(const task *t, int64_t query, int64_t count) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_matrix to = sbi_matrix_at(sbi_attention_head(plan->args->grad_q, t->head), query, 0);
    plan->kernels->deliver(dots_of_queries(t, query),
                           &(sbi_delivery){to, count, plan->dim, SBI_DELIVER_SCALED, plan->scale});
    sbi_dots_clear(dots_of_queries(t, query));
}

/* The heads of a group add to their key head's gradient in turn. `view` may be NULL. */
static void deliver_to_keys(const task *t, sbi_dots *dots, const sbi_view *view, float scale,
                            float *last) {
    const sbi_attention_plan *plan = t->plan;
    sbi_delivery d = {{t->p, 0, 1},
                      t->key_count,
                      0,
                      t->head % plan->group ? SBI_DELIVER_ADDED : SBI_DELIVER_SCALED,
                      scale,
                      last};
    if (view) {
        d.to = sbi_matrix_at(sbi_attention_head(view, t->head / plan->group), t->key, 0);
        d.columns = view->shape[view->ndim - 1];
    }
    if (view || last) {
        plan->kernels->deliver(dots, &d);
        sbi_dots_clear(dots);
    }
}

static sb_status run_keys(task *t) {
    const sbi_attention_plan *plan = t->plan;
    const sbi_attention_args *args = plan->args;
    bool loaded = false;
    for (int64_t query = t->queries.begin; query < t->queries.end; query += SBI_SIDE) {
        const int64_t count = sbi_min(SBI_SIDE, t->queries.end - query);
        if (t->own->for_queries && t->key == 0) {
            find_terms(t, query);
        }
        sbi_sight by_query, by_key;
        if ((t->wants_q || t->own->for_keys) && look(t, query, count, &by_query, &by_key)) {
            if (!loaded) {
                load_keys(t);
                loaded = true;
            }
            run_tile(t, query, count, &by_query, &by_key);
            SBI_TRY(sbi_exec_check(plan->exec));
        }
        if (ends_queries(t, query, count)) {
            deliver_to_queries(t, query, count);
        }
    }
    deliver_to_keys(t, &t->grad_k, t->wants_k ? args->grad_k : NULL, plan->scale,
                    t->sums_bias ? sbi_attention_head(args->grad_bias, t->head).data + t->key
                                 : NULL);
    deliver_to_keys(t, &t->grad_v, t->wants_v ? args->grad_v : NULL, 1, NULL);
    return sbi_exec_check(plan->exec);
}

static sb_status run_head(task *t) {
    const sbi_attention_plan *plan = t->plan;
    t->q = sbi_attention_head(&plan->args->q, t->head);
    t->k = sbi_attention_head(&plan->args->k, t->head / plan->group);
    t->v = sbi_attention_head(&plan->args->v, t->head / plan->group);
    t->grad = sbi_attention_head(plan->args->grad, t->head);
    for (t->key = t->keys.begin; t->key < t->keys.end; t->key += SBI_SIDE) {
        t->key_count = sbi_min(SBI_SIDE, t->keys.end - t->key);
        SBI_TRY(run_keys(t));
    }
    return SB_OK;
}

sb_status sbi_attention_differentiate(const sbi_attention_plan *plan, const sbi_assignment *own) {
    const sbi_attention_args *args = plan->args;
    const sbi_view *bias = own->for_keys ? args->grad_bias : NULL;
    const bool sums_bias = bias && bias->shape[bias->ndim - 2] != plan->queries;
    task t = {.own = own,
              .plan = plan,
              .queries = own->queries,
              .keys = own->keys,
              .wants_q = own->for_queries && args->grad_q,
              .wants_k = own->for_keys && args->grad_k,
              .wants_v = own->for_keys && args->grad_v,
              .wants_bias = bias && !sums_bias,
              .sums_bias = sums_bias};
    sbi_space space = {0};
    lay_out(&t, &space);
    SBI_TRY(sbi_space_open(&space));
    lay_out(&t, &space);
    sb_status status = SB_OK;
    for (t.head = own->heads.begin; t.head < own->heads.end && status == SB_OK; t.head++) {
        status = run_head(&t);
    }
    return sbi_space_close(&space, status);
}
