#include "llm/attend.h"

#include <string.h>

#include "base/args/attention.h"
#include "base/error.h"
#include "base/fpmode.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/pool.h"

enum {
    HEADROOM = 128, /* a cache grows by a quarter, and at least by this many positions */
    FEW_ROWS = 4    /* a span this short is too little work for all the threads */
};

void sbi_kv_free(sbi_kv *cache) {
    for (int64_t i = 0; i < cache->count; i++) {
        sb_tensor_release(cache->layers[i]);
    }
    sbi_free(cache->layers);
    *cache = (sbi_kv){cache->least, cache->most};
}

/* `count` positions from `first`, of `heads` heads from `head`. */
static sbi_view cached(const sb_tensor *layer, int64_t head, int64_t heads, int64_t first,
                       int64_t count) {
    sbi_view view = layer->view;
    view.offset += head * view.strides[0] + first * view.strides[1];
    view.shape[0] = heads;
    view.shape[1] = count;
    return view;
}

/* The same of a matrix with a row for each position, as (heads, count, dim). */
static sbi_view by_heads(const sb_tensor *matrix, int64_t dim, int64_t head, int64_t heads,
                         int64_t first, int64_t count) {
    const sbi_view *x = &matrix->view;
    return (sbi_view){x->memory,           x->offset + first * x->shape[1] + head * dim,
                      SB_FLOAT32,          3,
                      {heads, count, dim}, {dim, x->shape[1], 1}};
}

static sb_status grow(const sbi_call *call, sb_tensor **layer, const int64_t *shape,
                      int64_t filled) {
    sb_tensor *larger;
    SBI_TRY(sbi_tensor_empty(call, &larger, SB_FLOAT32, 3, shape));
    sb_status status = SB_OK;
    if (*layer && filled > 0) {
        const sbi_view to = cached(larger, 0, shape[0], 0, filled);
        const sbi_view from = cached(*layer, 0, shape[0], 0, filled);
        status = call->backend->copy(&call->exec, &to, &from);
    }
    sb_tensor_release(status == SB_OK ? *layer : larger);
    *layer = status == SB_OK ? larger : *layer;
    return status;
}

sb_status sbi_kv_reserve(const sbi_call *call, const sbi_llm_config *config, const sbi_span *span) {
    sbi_kv *cache = span->cache;
    if (!cache->layers) {
        const size_t bytes = (size_t)config->layers * sizeof(void *);
        if (!(cache->layers = sbi_alloc(bytes))) {
            return SB_ERROR_MEMORY;
        }
        memset(cache->layers, 0, bytes);
        cache->count = config->layers;
    }
    const int64_t needed = span->start + span->count, sure = sbi_max(needed, cache->least);
    const int64_t capacity = sbi_min(sure + sbi_max(sure / 4, HEADROOM), cache->most);
    const int64_t shape[] = {2 * config->key_heads, capacity, config->head_dim};
    for (int64_t i = 0; i < cache->count; i++) {
        if (!cache->layers[i] || cache->layers[i]->view.shape[1] < needed) {
            SBI_TRY(grow(call, &cache->layers[i], shape, span->start));
        }
    }
    return SB_OK;
}

static double scale_of(const sbi_llm_config *c, int64_t layer) {
    const sbi_fpmode caller = sbi_fpmode_enter();
    const volatile int64_t dim = c->unscaled ? 1 : c->head_dim;
    const volatile int64_t divisor = c->scale_by_layer ? layer + 1 : 1;
    const volatile double scale = 1 / __builtin_sqrt((double)dim) / (double)divisor;
    sbi_fpmode_leave(caller);
    return scale;
}

static sb_status attend_span(const sbi_attending *job, const sbi_exec *exec, const sbi_span *span) {
    const sbi_llm_config *c = job->config;
    const sb_tensor *cache = span->cache->layers[job->layer];
    const int64_t dim = c->head_dim, pairs = c->key_heads, keys = span->start + span->count;
    const sbi_view to = cached(cache, 0, 2 * pairs, span->start, span->count);
    const sbi_view from = by_heads(job->qkv, dim, c->heads, 2 * pairs, span->row, span->count);
    SBI_TRY(job->call->backend->copy(exec, &to, &from));
    const int64_t queries = job->only_wanted ? span->wanted : span->count;
    if (queries == 0) {
        return SB_OK;
    }
    const sbi_attention_args args = {
        .q = by_heads(job->qkv, dim, 0, c->heads, span->row + span->count - queries, queries),
        .k = cached(cache, 0, pairs, 0, keys),
        .v = cached(cache, pairs, pairs, 0, keys),
        .has_scale = true,
        .scale = scale_of(c, job->layer),
        .causal = true,
        .diagonal = keys - queries,
        .window = c->window < keys ? c->window : 0,
        .out = by_heads(job->out, dim, 0, c->heads, job->only_wanted ? span->wanted_row : span->row,
                        queries)};
    return job->call->backend->attention(exec, &args);
}

typedef struct sharing {
    const sbi_attending *job;
    sbi_exec exec; /* with one span's share of the threads */
} sharing;

static sb_status attend_if_short(const void *argument, int64_t index) {
    const sharing *s = argument;
    const sbi_span *span = &s->job->spans[index];
    return span->count <= FEW_ROWS ? attend_span(s->job, &s->exec, span) : SB_OK;
}

/* On the CPU, short spans run side by side. Long ones take turns with all the threads. */
sb_status sbi_llm_attend(const sbi_attending *job) {
    const sbi_exec *exec = &job->call->exec;
    int64_t short_count = 0;
    for (int64_t i = 0; i < job->span_count; i++) {
        if (job->spans[i].count <= FEW_ROWS) {
            short_count++;
        } else {
            SBI_TRY(attend_span(job, exec, &job->spans[i]));
        }
    }
    if (short_count == 0) {
        return SB_OK;
    }
    const int abreast = exec->device->is_host ? (int)sbi_min(exec->threads, short_count) : 1;
    sharing s = {job, *exec};
    s.exec.threads /= abreast;
    return sbi_parallel_for(abreast, job->span_count, attend_if_short, &s);
}
