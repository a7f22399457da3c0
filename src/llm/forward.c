#include "llm/forward.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "samebits/arithmetic.h"
#include "samebits/attention.h"
#include "samebits/norm.h"

typedef struct pass {
    const sbi_call *call;
    const sb_llm *model;
    sbi_span *spans;
    int64_t span_count, rows, wanted, layer;
    int64_t *numbers; /* each row's token, and then each row's position */
    /* The first layer makes these, and the others write into them. */
    sb_tensor *x;      /* (rows, width): the residual stream */
    sb_tensor *normed; /* (rows, width) */
    sb_tensor *qkv;    /* (rows, (heads + 2 * key heads) * dim) */
    sb_tensor *turned; /* its queries and keys, as (heads + key heads, rows, dim) */
    sb_tensor *mixed;  /* (rows, heads * dim) */
    sb_tensor *inner;  /* (rows, inner) */
    sb_tensor *positions;
} pass;

static void drop(sb_tensor **tensor) {
    sb_tensor_release(*tensor);
    *tensor = NULL;
}

static sb_status normalize(pass *p, sbi_llm_role role) {
    const sbi_llm_config *c = &p->model->config;
    const sbi_llm_part *part = sbi_llm_part_of(p->model, role, p->layer);
    const sb_norm_options options = {sizeof options, c->eps, 1};
    sb_context *context = p->call->context;
    return c->rms_norm
               ? sb_rms_norm(context, &p->normed, p->x, part->weight, &options)
               : sb_layer_norm(context, &p->normed, p->x, part->weight, part->bias, &options);
}

/* x times the role's matrix, plus its bias, and then `step` if there is one. */
static sb_status project(const pass *p, sb_tensor **out, const sb_tensor *x, sbi_llm_role role,
                         const sbi_step *step) {
    const sbi_llm_part *part = sbi_llm_part_of(p->model, role, p->layer);
    sbi_epilogue epilogue = {part->bias};
    if (step) {
        epilogue.steps[epilogue.count++] = *step;
    }
    return sbi_matmul_fused(p->call->context, out, x, part->matrix, &epilogue);
}

static sb_status add_projection(pass *p, const sb_tensor *x, sbi_llm_role role) {
    return project(p, &p->x, x, role, &(sbi_step){SBI_MAP_add, 2, {{NULL, 0}, {p->x}}});
}

static sb_status embed(pass *p) {
    sb_context *context = p->call->context;
    int64_t *tokens = p->numbers = sbi_alloc(2 * (uint64_t)p->rows * sizeof(int64_t));
    if (!tokens) {
        return SB_ERROR_MEMORY;
    }
    int64_t *positions = tokens + p->rows;
    for (const sbi_span *span = p->spans; span < p->spans + p->span_count; span++) {
        for (int64_t i = 0; i < span->count; i++) {
            tokens[span->row + i] = span->tokens[i];
            positions[span->row + i] = span->start + i;
        }
    }
    const sb_packed *words = sbi_llm_part_of(p->model, SBI_LLM_EMBEDDING, 0)->matrix;
    const sb_packed *places = sbi_llm_part_of(p->model, SBI_LLM_POSITIONS, 0)->matrix;
    SBI_TRY(sbi_packed_columns(context, &p->x, words, tokens, p->rows));
    if (!places) {
        return sb_tensor_create(context, &p->positions, SB_INT64, 1, &p->rows, positions);
    }
    SBI_TRY(sbi_packed_columns(context, &p->normed, places, positions, p->rows));
    return sb_add(context, &p->x, p->x, p->normed);
}

static sb_status rotate(pass *p) {
    const sbi_llm_config *c = &p->model->config;
    if (!p->turned) {
        const int64_t shape[] = {c->heads + c->key_heads, p->rows, c->head_dim};
        const int64_t strides[] = {c->head_dim, p->qkv->view.shape[1], 1};
        SBI_TRY(sb_tensor_view(&p->turned, p->qkv, 3, shape, strides, 0));
    }
    const sb_rotary_options options = {sizeof options, p->positions, p->model->frequencies};
    return sb_rotary(p->call->context, &p->turned, p->turned, &options);
}

static sbi_view rows_of(const sb_tensor *matrix, int64_t first, int64_t count) {
    sbi_view view = matrix->view;
    view.offset += first * view.strides[0];
    view.shape[0] = count;
    return view;
}

/* Once the last layer has its keys and values, only the wanted rows matter. */
static sb_status keep_wanted(pass *p) {
    sb_tensor *kept;
    const int64_t shape[] = {p->wanted, p->model->config.width};
    SBI_TRY(sbi_tensor_empty(p->call, &kept, SB_FLOAT32, 2, shape));
    sb_status status = SB_OK;
    for (const sbi_span *s = p->spans; s < p->spans + p->span_count && status == SB_OK; s++) {
        const sbi_view to = rows_of(kept, s->wanted_row, s->wanted);
        const sbi_view from = rows_of(p->x, s->row + s->count - s->wanted, s->wanted);
        status = s->wanted > 0 ? p->call->backend->copy(&p->call->exec, &to, &from) : SB_OK;
    }
    drop(&p->x);
    drop(&p->normed);
    drop(&p->mixed);
    drop(&p->inner);
    p->x = kept;
    return status;
}

static sb_status attend(pass *p) {
    const sbi_llm_config *c = &p->model->config;
    SBI_TRY(normalize(p, SBI_LLM_ATTENTION_NORM));
    SBI_TRY(project(p, &p->qkv, p->normed, SBI_LLM_QKV, NULL));
    SBI_TRY(p->positions ? rotate(p) : SB_OK);
    const bool only_wanted = p->layer == c->layers - 1 && p->wanted < p->rows;
    SBI_TRY(only_wanted ? keep_wanted(p) : SB_OK);
    if (!p->mixed) {
        const int64_t shape[] = {p->x->view.shape[0], c->heads * c->head_dim};
        SBI_TRY(sbi_tensor_empty(p->call, &p->mixed, SB_FLOAT32, 2, shape));
    }
    return sbi_llm_attend(&(sbi_attending){p->call, c, p->layer, p->spans, p->span_count, p->qkv,
                                           p->mixed, only_wanted});
}

static sb_status feed_forward(pass *p) {
    const sbi_llm_config *c = &p->model->config;
    const sbi_step activation = {c->activation, 1, {{NULL, 0}}};
    SBI_TRY(normalize(p, SBI_LLM_MLP_NORM));
    SBI_TRY(project(p, &p->inner, p->normed, c->gated ? SBI_LLM_GATE : SBI_LLM_UP, &activation));
    if (c->gated) {
        const sbi_step gate = {SBI_MAP_multiply, 2, {{NULL, 0}, {p->inner}}};
        SBI_TRY(project(p, &p->inner, p->normed, SBI_LLM_UP, &gate));
    }
    return add_projection(p, p->inner, SBI_LLM_DOWN);
}

static sb_status run(pass *p, sb_tensor **hidden) {
    const sbi_llm_config *c = &p->model->config;
    for (sbi_span *span = p->spans; span < p->spans + p->span_count; span++) {
        SBI_TRY(sbi_kv_reserve(p->call, c, span));
        span->row = p->rows;
        span->wanted_row = p->wanted;
        p->rows += span->count;
        p->wanted += span->wanted;
    }
    SBI_TRY(embed(p));
    for (p->layer = 0; p->layer < c->layers; p->layer++) {
        SBI_TRY(attend(p));
        if (p->x->view.shape[0] == 0) {
            return SB_OK;
        }
        SBI_TRY(add_projection(p, p->mixed, SBI_LLM_OUTPUT));
        SBI_TRY(feed_forward(p));
    }
    SBI_TRY(normalize(p, SBI_LLM_FINAL_NORM));
    *hidden = sb_tensor_retain(p->normed);
    return SB_OK;
}

sb_status sbi_llm_forward(const sbi_call *call, sb_tensor **hidden, const sb_llm *model,
                          sbi_span *spans, int64_t count) {
    *hidden = NULL;
    pass p = {call, model, spans, count};
    const sb_status status = run(&p, hidden);
    sb_tensor *const made[] = {p.x, p.normed, p.qkv, p.turned, p.mixed, p.inner, p.positions};
    for (size_t i = 0; i < SBI_COUNT(made); i++) {
        sb_tensor_release(made[i]);
    }
    sbi_free(p.numbers);
    return status;
}

sb_status sbi_llm_head(sb_context *context, sb_tensor **logits, const sb_llm *model,
                       const sb_tensor *hidden) {
    const sbi_llm_role role = model->config.tied ? SBI_LLM_EMBEDDING : SBI_LLM_HEAD;
    return sbi_matmul_fused(context, logits, hidden, sbi_llm_part_of(model, role, 0)->matrix, NULL);
}
