#include "llm/replay.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "llm/scan.h"
#include "llm/sequence.h"

typedef struct replay {
    const sb_llm *model;
    sbi_sequence *sequence;
    const int64_t *tokens;
    int64_t *drawn;
    sbi_bytes inputs; /* the prompt, and all the tokens but the last */
    sbi_choice choices[SBI_LLM_ROWS];
} replay;

static sb_status replay_rows(void *state, const sbi_call *call, const sb_tensor *logits,
                             int64_t row) {
    replay *r = state;
    const sb_llm_result *result = &r->sequence->result;
    const int64_t count = logits->view.shape[0], first = row + 1 - result->prompt_token_count;
    for (int64_t i = 0; i < count; i++) {
        r->choices[i] =
            (sbi_choice){&r->sequence->settings.options, row + 1 + i, r->tokens[first + i]};
    }
    SBI_TRY(sbi_llm_choose(call, logits, r->choices));
    for (int64_t i = 0; i < count && result->finish == SB_LLM_UNFINISHED; i++) {
        sb_llm_step step;
        SBI_TRY(sbi_sequence_add(r->sequence, r->model, &r->choices[i], &step));
        r->drawn[first + i] = r->choices[i].drawn;
    }
    return SB_OK;
}

static sb_status run(replay *r, const sbi_call *call, int64_t count) {
    const sbi_sequence *s = r->sequence;
    const int64_t known = s->result.prompt_token_count;
    count = sbi_min(count, sbi_sequence_limit(s, r->model));
    if (count == 0) {
        return SB_OK;
    }
    SBI_TRY(sbi_bytes_append(&r->inputs, s->tokens.data, s->tokens.size));
    SBI_TRY(sbi_bytes_append(&r->inputs, r->tokens, (size_t)(count - 1) * sizeof(int64_t)));
    const sb_tokens inputs = {(const int64_t *)r->inputs.data, known + count - 1};
    return sbi_llm_scan(call, r->model, inputs, known - 1, replay_rows, r);
}

sb_status sbi_llm_replay(sb_context *context, sb_llm_result **result, int64_t *drawn,
                         const sb_llm *model, const sb_llm_prompt *prompt,
                         const sb_llm_options *options, const int64_t *tokens, int64_t count) {
    *result = NULL;
    sbi_call call;
    SBI_TRY(sbi_llm_call_begin(&call, context, model));
    SBI_TRY(sbi_llm_check_tokens(model, "tokens", tokens, count));
    replay *r = sbi_alloc(sizeof *r);
    if (!r) {
        return SB_ERROR_MEMORY;
    }
    *r = (replay){model, NULL, tokens, drawn};
    sb_status status = sbi_sequence_create(&r->sequence, model, prompt, options);
    if (status == SB_OK) {
        status = run(r, &call, count);
    }
    if (status == SB_OK) {
        *result = sbi_sequence_close(r->sequence);
    } else if (r->sequence) {
        sb_llm_result_destroy(&r->sequence->result);
    }
    sbi_bytes_free(&r->inputs);
    sbi_free(r);
    return status;
}
