#include "llm/sequence.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/sha256.h"

const char *sb_llm_finish_name(sb_llm_finish finish) {
    static const char *const names[] = {"unfinished", "stop", "end_token", "length", "context"};
    return (size_t)finish < SBI_COUNT(names) ? names[finish] : NULL;
}

static sb_status take_tokens(sbi_sequence *s, const sb_llm *model, sb_tokens prompt) {
    const sbi_llm_config *c = &model->config;
    if (prompt.count >= c->context) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the prompt has %" PRId64 " tokens, but the model's context is %" PRId64
                        ", and must have room for a new one",
                        prompt.count, c->context);
    }
    if (prompt.count == 0 && c->begin_token < 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the prompt is empty, and the model has no token to begin a text with");
    }
    prompt = prompt.count == 0 ? (sb_tokens){&c->begin_token, 1} : prompt;
    SBI_TRY(sbi_llm_check_tokens(model, "the prompt's tokens", prompt.ids, prompt.count));
    s->result.prompt_token_count = prompt.count;
    return sbi_bytes_append(&s->tokens, prompt.ids, (size_t)prompt.count * sizeof(int64_t));
}

static sb_status begin_with_text(sbi_sequence *s, const sb_llm *model, sb_text text) {
    const sb_encode_options options = {sizeof options, .omit_special_tokens =
                                                           !s->settings.options.add_special_tokens};
    sb_tokens tokens;
    sb_status status =
        sb_tokenizer_encode(model->tokenizer, &tokens, text.data, text.size, &options);
    if (status != SB_OK) {
        return SBI_FAIL(status, "the prompt: %s", sb_last_error());
    }
    status = take_tokens(s, model, tokens);
    sb_tokens_free(&tokens);
    return status == SB_OK ? sbi_transcript_begin(&s->transcript, text) : status;
}

static sb_status begin_with_tokens(sbi_sequence *s, const sb_llm *model, sb_tokens tokens) {
    SBI_TRY(take_tokens(s, model, tokens));
    sb_text text = {0};
    if (model->tokenizer) {
        /* An empty prompt has become the begin token, which is what its receipt will hold. */
        tokens = (sb_tokens){(const int64_t *)s->tokens.data, s->result.prompt_token_count};
        const sb_decode_options options = {sizeof options, .skip_unknown_ids = true};
        SBI_TRY(sb_tokenizer_decode(model->tokenizer, &text, tokens.ids, tokens.count, &options));
    }
    const sb_status status = sbi_transcript_begin(&s->transcript, text);
    sb_text_free(&text);
    return status;
}

static sb_status begin(sbi_sequence *s, const sb_llm *model, const sb_llm_prompt *prompt,
                       const sb_llm_options *options) {
    SBI_TRY(sbi_llm_settings_read(&s->settings, options));
    SBI_TRY(prompt->text
                ? begin_with_text(s, model, (sb_text){prompt->text, prompt->text_size})
                : begin_with_tokens(s, model, (sb_tokens){prompt->tokens, prompt->token_count}));
    s->result.prompt_is_text = prompt->text != NULL;
    s->result.prompt_size = s->transcript.text.size;
    SBI_TRY(sbi_bytes_reserve(&s->logprobs, 0));
    return sbi_bytes_reserve(&s->digests, 0);
}

sb_status sbi_sequence_create(sbi_sequence **out, const sb_llm *model, const sb_llm_prompt *prompt,
                              const sb_llm_options *options) {
    SBI_REQUIRE(prompt);
    sbi_sequence *s = sbi_alloc(sizeof *s);
    if (!s) {
        return SB_ERROR_MEMORY;
    }
    memset(s, 0, sizeof *s);
    const sb_status status = begin(s, model, prompt, options);
    if (status == SB_OK) {
        *out = s;
    } else {
        sb_llm_result_destroy(&s->result);
    }
    return status;
}

void sb_llm_result_destroy(sb_llm_result *result) {
    sbi_sequence *s = (sbi_sequence *)result;
    if (s) {
        sbi_bytes_free(&s->transcript.text);
        sbi_bytes_free(&s->tokens);
        sbi_bytes_free(&s->logprobs);
        sbi_bytes_free(&s->digests);
        sbi_free(s);
    }
}

int64_t sbi_sequence_limit(const sbi_sequence *s, const sb_llm *model) {
    return sbi_min(s->settings.options.max_new_tokens,
                   model->config.context - s->result.prompt_token_count);
}

/* Why the sequence would end with this token, stop strings apart. */
static sb_llm_finish finish_after(const sbi_sequence *s, const sbi_llm_config *c, int64_t token) {
    const sb_llm_options *options = &s->settings.options;
    for (int64_t i = 0; options->stop_at_end_token && i < c->end_token_count; i++) {
        if (token == c->end_tokens[i]) {
            return SB_LLM_END_TOKEN;
        }
    }
    if (s->result.token_count + 1 == options->max_new_tokens) {
        return SB_LLM_LENGTH;
    }
    return sbi_sequence_length(s) + 1 == c->context ? SB_LLM_CONTEXT : SB_LLM_UNFINISHED;
}

static sb_status add_text(sbi_sequence *s, const sb_tokenizer *tokenizer, int64_t token,
                          sb_llm_finish *finish) {
    sb_text bytes = {0};
    if (tokenizer && *finish != SB_LLM_END_TOKEN &&
        sb_tokenizer_id_to_token(tokenizer, token).data &&
        !sb_tokenizer_is_special(tokenizer, token)) {
        SBI_TRY(sb_tokenizer_token_bytes(tokenizer, &bytes, token));
    }
    bool stopped = false;
    const sb_status status = sbi_transcript_add(&s->transcript, bytes, *finish != SB_LLM_UNFINISHED,
                                                &s->settings.options, &stopped);
    sb_text_free(&bytes);
    *finish = stopped ? SB_LLM_STOP : *finish;
    return status;
}

sb_status sbi_sequence_add(sbi_sequence *s, const sb_llm *model, const sbi_choice *choice,
                           sb_llm_step *step) {
    /* With room made first, nothing can fail after the text has changed. */
    SBI_TRY(sbi_bytes_reserve(&s->tokens, sizeof choice->token));
    SBI_TRY(sbi_bytes_reserve(&s->logprobs, sizeof choice->logprob));
    SBI_TRY(sbi_bytes_reserve(&s->digests, sizeof choice->digest));
    const size_t settled = s->transcript.settled;
    sb_llm_finish finish = finish_after(s, &model->config, choice->token);
    SBI_TRY(add_text(s, model->tokenizer, choice->token, &finish));
    sbi_bytes_append(&s->tokens, &choice->token, sizeof choice->token);
    sbi_bytes_append(&s->logprobs, &choice->logprob, sizeof choice->logprob);
    sbi_bytes_append(&s->digests, choice->digest, sizeof choice->digest);
    s->result.finish = finish;
    *step = sbi_step_of(choice, s->result.token_count++);
    step->finish = finish;
    step->text = s->transcript.text.data + settled;
    step->text_size = s->transcript.settled - settled;
    return SB_OK;
}

sb_llm_result *sbi_sequence_close(sbi_sequence *s) {
    sb_llm_result *result = &s->result;
    result->text = s->transcript.text.data;
    result->text_size = s->transcript.text.size;
    result->prompt_tokens = (const int64_t *)s->tokens.data;
    result->tokens = result->prompt_tokens + result->prompt_token_count;
    result->logprobs = (const float *)s->logprobs.data;
    result->digests = (const char(*)[SB_DIGEST_SIZE])s->digests.data;
    result->options = &s->settings.options;
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    sbi_sha256_update(&hash, result->text, result->text_size);
    sbi_sha256_finish(&hash, result->output_hash);
    return result;
}
