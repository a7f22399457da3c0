/* The logits and the log-probabilities of given tokens. */
#include "llm/score.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "llm/options.h"
#include "llm/sampler.h"
#include "llm/scan.h"
#include "samebits/shape.h"

static sb_status begin(sbi_call *call, sb_context *context, const sb_llm *model, sb_tokens tokens) {
    SBI_TRY(sbi_llm_call_begin(call, context, model));
    if (tokens.count > model->config.context) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "there are %" PRId64 " tokens, but the model's context is %" PRId64,
                        tokens.count, model->config.context);
    }
    return sbi_llm_check_tokens(model, "tokens", tokens.ids, tokens.count);
}

/* Hands a new tensor over, or copies it into the caller's. Releases it either way. */
static sb_status deliver(sb_context *context, sb_tensor **out, sb_tensor *result,
                         sb_status status) {
    if (status == SB_OK && !*out) {
        *out = result;
        return SB_OK;
    }
    if (status == SB_OK) {
        const sbi_view *given = &(*out)->view, *ours = &result->view;
        status = given->dtype == SB_FLOAT32 && sbi_view_has_shape(given, ours->ndim, ours->shape)
                     ? sb_copy(context, out, result)
                     : SBI_FAIL(given->dtype == SB_FLOAT32 ? SB_ERROR_VALUE : SB_ERROR_TYPE,
                                "out is %s of shape %s, but the result is float32 of shape %s",
                                sb_dtype_name(given->dtype), SBI_SHAPE(given), SBI_SHAPE(ours));
    }
    sb_tensor_release(result);
    return status;
}

static sb_status store_rows(void *result, const sbi_call *call, const sb_tensor *logits,
                            int64_t row) {
    sbi_view to = ((const sb_tensor *)result)->view;
    to.offset += row * to.strides[0];
    to.shape[0] = logits->view.shape[0];
    return call->backend->copy(&call->exec, &to, &logits->view);
}

sb_status sb_llm_logits(sb_context *context, sb_tensor **out, const sb_llm *model,
                        const int64_t *tokens, int64_t count) {
    const sb_tokens all = {tokens, count};
    sbi_call call;
    SBI_REQUIRE(out);
    SBI_TRY(begin(&call, context, model, all));
    sb_tensor *result;
    const int64_t shape[] = {count, model->config.vocabulary};
    SBI_TRY(sbi_tensor_empty(&call, &result, SB_FLOAT32, 2, shape));
    return deliver(context, out, result, sbi_llm_scan(&call, model, all, 0, store_rows, result));
}

typedef struct scoring {
    const int64_t *tokens;
    const sb_llm_options *options; /* NULL if only the log-probabilities are wanted */
    sb_llm_callback callback;
    void *user;
    sbi_choice choices[SBI_LLM_ROWS];
} scoring;

static sb_status score_rows(void *state, const sbi_call *call, const sb_tensor *logits,
                            int64_t row) {
    scoring *s = state;
    const int64_t count = logits->view.shape[0];
    for (int64_t i = 0; i < count; i++) {
        s->choices[i] = (sbi_choice){s->options, row + i + 1, s->tokens[row + i + 1]};
    }
    SBI_TRY(sbi_llm_choose(call, logits, s->choices));
    for (int64_t i = 0; i < count; i++) {
        const sb_llm_step step = sbi_step_of(&s->choices[i], row + i);
        s->callback(s->user, &step);
    }
    return SB_OK;
}

static sb_status score(const sbi_call *call, const sb_llm *model, sb_tokens tokens,
                       const sb_llm_options *options, sb_llm_callback callback, void *user) {
    scoring *s = sbi_alloc(sizeof *s);
    if (!s) {
        return SB_ERROR_MEMORY;
    }
    *s = (scoring){tokens.ids, options, callback, user};
    tokens.count = sbi_max(tokens.count - 1, 0);
    const sb_status status = sbi_llm_scan(call, model, tokens, 0, score_rows, s);
    sbi_free(s);
    return status;
}

static bool keep_logprob(void *logprobs, const sb_llm_step *step) {
    ((float *)logprobs)[step->index] = step->logprob;
    return true;
}

sb_status sb_llm_score(sb_context *context, sb_tensor **out, const sb_llm *model,
                       const int64_t *tokens, int64_t count) {
    const sb_tokens all = {tokens, count};
    sbi_call call;
    SBI_REQUIRE(out);
    SBI_TRY(begin(&call, context, model, all));
    const int64_t scored = sbi_max(count - 1, 0);
    float *logprobs = sbi_alloc((uint64_t)scored * sizeof *logprobs);
    if (!logprobs) {
        return SB_ERROR_MEMORY;
    }
    sb_tensor *result = NULL;
    sb_status status = score(&call, model, all, NULL, keep_logprob, logprobs);
    if (status == SB_OK) {
        status = sb_tensor_create(context, &result, SB_FLOAT32, 1, &scored, logprobs);
    }
    sbi_free(logprobs);
    return deliver(context, out, result, status);
}

sb_status sbi_llm_rate(sb_context *context, const sb_llm *model, sb_tokens tokens,
                       int64_t alternative_count, sb_llm_callback callback, void *user) {
    sb_llm_options given = SB_LLM_DEFAULTS;
    given.temperature = 0;
    given.alternative_count = alternative_count;
    sbi_llm_settings settings;
    SBI_TRY(sbi_llm_settings_read(&settings, &given));
    sbi_call call;
    SBI_TRY(begin(&call, context, model, tokens));
    return score(&call, model, tokens, &settings.options, callback, user);
}
