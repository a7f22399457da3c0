/* Sequences that share their passes through a model. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/memory.h"
#include "llm/forward.h"
#include "llm/sequence.h"
#include "ops/scope.h"

typedef struct member {
    int64_t number;
    sbi_sequence *sequence; /* NULL once it is removed */
    sbi_kv cache;
    int64_t fed; /* the tokens that the cache holds */
    bool done;
} member;

struct sb_llm_batch {
    sb_context *context;
    sb_llm *model;
    sbi_bytes members; /* by number */
    int64_t added, pending, culprit;
    int64_t removed; /* members that only hold a place */
    int64_t oldest;  /* all the members before this one are done */
    /* A step's work. */
    member *running[SBI_LLM_ROWS];
    sbi_span spans[SBI_LLM_ROWS];
    sbi_choice choices[SBI_LLM_ROWS];
};

static member *first_member(const sb_llm_batch *batch) {
    return (member *)batch->members.data;
}

static int64_t count_members(const sb_llm_batch *batch) {
    return (int64_t)(batch->members.size / sizeof(member));
}

sb_status sb_llm_batch_create(sb_context *context, sb_llm_batch **out, const sb_llm *model) {
    SBI_REQUIRE(out);
    *out = NULL;
    sbi_call call;
    SBI_TRY(sbi_llm_call_begin(&call, context, model));
    sb_llm_batch *batch = sbi_alloc(sizeof *batch);
    if (!batch) {
        return SB_ERROR_MEMORY;
    }
    memset(batch, 0, sizeof *batch);
    batch->context = context;
    batch->culprit = -1;
    batch->model = sb_llm_retain((sb_llm *)model);
    *out = batch;
    return SB_OK;
}

void sb_llm_batch_destroy(sb_llm_batch *batch) {
    if (!batch) {
        return;
    }
    for (int64_t i = 0; i < count_members(batch); i++) {
        sbi_kv_free(&first_member(batch)[i].cache);
        sb_llm_result_destroy((sb_llm_result *)first_member(batch)[i].sequence);
    }
    sbi_bytes_free(&batch->members);
    sb_llm_release(batch->model);
    sbi_free(batch);
}

sb_status sb_llm_batch_add(sb_llm_batch *batch, int64_t *sequence, const sb_llm_prompt *prompt,
                           const sb_llm_options *options) {
    SBI_REQUIRE(batch);
    SBI_REQUIRE(sequence);
    member m = {batch->added};
    SBI_TRY(sbi_bytes_reserve(&batch->members, sizeof m));
    SBI_TRY(sbi_sequence_create(&m.sequence, batch->model, prompt, options));
    m.cache.least = sbi_sequence_length(m.sequence);
    m.cache.most = m.cache.least + sbi_sequence_limit(m.sequence, batch->model) - 1;
    *sequence = batch->added++;
    batch->pending++;
    return sbi_bytes_append(&batch->members, &m, sizeof m);
}

static void retire(sb_llm_batch *batch, member *m) {
    batch->pending -= !m->done;
    m->done = true;
    sbi_kv_free(&m->cache);
}

int64_t sb_llm_batch_pending(const sb_llm_batch *batch) {
    return batch ? batch->pending : 0;
}

int64_t sb_llm_batch_culprit(const sb_llm_batch *batch) {
    return batch ? batch->culprit : -1;
}

static int by_number(const void *number, const void *other) {
    const int64_t a = *(const int64_t *)number, b = ((const member *)other)->number;
    return (a > b) - (a < b);
}

static void drop_removed(sb_llm_batch *batch) {
    member *members = first_member(batch);
    size_t kept = 0;
    for (int64_t i = 0; i < count_members(batch); i++) {
        if (members[i].sequence) {
            members[kept++] = members[i];
        }
    }
    batch->members.size = kept * sizeof *members;
    batch->removed = batch->oldest = 0;
}

sb_status sb_llm_batch_remove(sb_llm_batch *batch, sb_llm_result **result, int64_t sequence) {
    if (result) {
        *result = NULL;
    }
    SBI_REQUIRE(batch);
    const size_t count = (size_t)count_members(batch);
    member *m = count ? bsearch(&sequence, first_member(batch), count, sizeof *m, by_number) : NULL;
    if (!m || !m->sequence) {
        return SBI_FAIL(SB_ERROR_VALUE, "the batch has no sequence %" PRId64, sequence);
    }
    retire(batch, m);
    if (result) {
        *result = sbi_sequence_close(m->sequence);
    } else {
        sb_llm_result_destroy(&m->sequence->result);
    }
    m->sequence = NULL;
    if (2 * ++batch->removed > count_members(batch)) {
        drop_removed(batch);
    }
    return SB_OK;
}

/* The oldest sequences go first, so those that have a cache are always among the running, and none
 * decodes behind a prompt that is unread. Returns how many spans there are. */
static int64_t plan(sb_llm_batch *batch) {
    while (batch->oldest < count_members(batch) && first_member(batch)[batch->oldest].done) {
        batch->oldest++;
    }
    int64_t count = 0, chosen = 0, room = SBI_LLM_CHUNK;
    for (int64_t i = batch->oldest; i < count_members(batch) && count < SBI_LLM_ROWS && room > 0;
         i++) {
        member *m = first_member(batch) + i;
        if (m->done) {
            continue;
        }
        const sbi_sequence *s = m->sequence;
        const int64_t length = sbi_sequence_length(s), unread = length - m->fed;
        const bool is_prompt = s->result.token_count == 0;
        const int64_t rows = is_prompt ? sbi_min(unread, room) : 1;
        room -= is_prompt ? rows : 0;
        batch->running[count] = m;
        batch->spans[count++] = (sbi_span){&m->cache, (const int64_t *)s->tokens.data + m->fed,
                                           m->fed, rows, rows == unread};
        if (rows == unread) {
            batch->choices[chosen++] = (sbi_choice){&s->settings.options, length, -1};
        }
    }
    return count;
}

static sb_status compute(sbi_scope *scope, const sbi_call *call, sb_llm_batch *batch,
                         int64_t count) {
    sb_tensor **hidden = sbi_scope_slot(scope);
    SBI_TRY(sbi_llm_forward(call, hidden, batch->model, batch->spans, count));
    if (!*hidden) {
        return SB_OK;
    }
    SBI_LET(scope, logits, sbi_llm_head, batch->model, *hidden);
    const sb_status status = sbi_llm_choose(call, logits, batch->choices);
    for (int64_t i = count - 1; status != SB_OK && i >= 0; i--) {
        if (batch->spans[i].wanted && batch->choices[batch->spans[i].wanted_row].is_undrawable) {
            batch->culprit = batch->running[i]->number;
        }
    }
    return status;
}

static sb_status advance(sb_llm_batch *batch, member *m, const sbi_span *span,
                         sb_llm_callback callback, void *user) {
    if (span->wanted) {
        sb_llm_step step;
        SBI_TRY(
            sbi_sequence_add(m->sequence, batch->model, &batch->choices[span->wanted_row], &step));
        step.sequence = m->number;
        if ((callback && !callback(user, &step)) || step.finish != SB_LLM_UNFINISHED) {
            retire(batch, m);
        }
    }
    m->fed += span->count;
    return SB_OK;
}

sb_status sb_llm_batch_step(sb_llm_batch *batch, sb_llm_callback callback, void *user) {
    SBI_REQUIRE(batch);
    batch->culprit = -1;
    sbi_call call;
    SBI_TRY(sbi_llm_call_begin(&call, batch->context, batch->model));
    const int64_t count = plan(batch);
    sbi_scope scope = {.context = call.context};
    SBI_TRY(count > 0 ? sbi_scope_end(&scope, compute(&scope, &call, batch, count)) : SB_OK);
    for (int64_t i = 0; i < count; i++) {
        SBI_TRY(advance(batch, batch->running[i], &batch->spans[i], callback, user));
    }
    return SB_OK;
}
