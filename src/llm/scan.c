#include "llm/scan.h"

#include "base/integer.h"
#include "ops/scope.h"
#include "samebits/shape.h"

typedef struct scan {
    const sbi_call *call;
    const sb_llm *model;
    sbi_llm_visitor visitor;
    void *state;
} scan;

static sb_status visit_rows(sbi_scope *scope, const scan *s, const sb_tensor *hidden, int64_t first,
                            int64_t count, int64_t row) {
    SBI_LET(scope, some, sb_slice, hidden, 0, first, first + count, 1);
    SBI_LET(scope, logits, sbi_llm_head, s->model, some);
    return s->visitor(s->state, s->call, logits, row);
}

static sb_status scan_span(const scan *s, sbi_span *span) {
    sb_tensor *hidden;
    sb_status status = sbi_llm_forward(s->call, &hidden, s->model, span, 1);
    const int64_t row = span->start + span->count - span->wanted;
    for (int64_t i = 0; i < span->wanted && status == SB_OK; i += SBI_LLM_ROWS) {
        sbi_scope scope = {.context = s->call->context};
        status = sbi_scope_end(&scope, visit_rows(&scope, s, hidden, i, SBI_LLM_ROWS, row + i));
    }
    sb_tensor_release(hidden);
    return status;
}

sb_status sbi_llm_scan(const sbi_call *call, const sb_llm *model, sb_tokens tokens, int64_t first,
                       sbi_llm_visitor visitor, void *state) {
    const scan s = {call, model, visitor, state};
    sbi_kv cache = {tokens.count, tokens.count};
    sb_status status = SB_OK;
    for (int64_t start = 0; start < tokens.count && status == SB_OK; start += SBI_LLM_CHUNK) {
        const int64_t count = sbi_min(SBI_LLM_CHUNK, tokens.count - start);
        const int64_t wanted = sbi_min(count, sbi_max(start + count - first, 0));
        status = scan_span(&s, &(sbi_span){&cache, tokens.ids + start, start, count, wanted});
    }
    sbi_kv_free(&cache);
    return status;
}
