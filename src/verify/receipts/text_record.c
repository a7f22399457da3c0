/* The receipt of a text generation. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "formats/decimal.h"
#include "verify/receipts/receipt.h"

static json_t *tokens_of(const int64_t *tokens, int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; list && i < count; i++) {
        list = sbi_receipt_push(list, json_integer(tokens[i]));
    }
    return list;
}

/* A short decimal that rounds to the float. */
static json_t *float_of(float value) {
    char digits[32];
    sbi_decimal_format(value, true, digits);
    return isfinite(value) ? json_real(strtod(digits, NULL))
                           : json_string(isnan(value) ? "nan" : digits);
}

json_t *sbi_receipt_llm_files(const sb_llm_info *info) {
    json_t *files = json_object();
    for (int64_t i = 0; files && i < info->file_count; i++) {
        files = sbi_receipt_put(files, info->files[i].name, json_string(info->files[i].digest));
    }
    return files;
}

static json_t *model_of(const sb_llm_info *info) {
    json_t *model = sbi_receipt_put(json_object(), "name", sbi_receipt_name(info->name));
    if (info->revision) {
        model = sbi_receipt_put(model, "revision", sbi_receipt_name(info->revision));
    }
    return sbi_receipt_put(model, "files", sbi_receipt_llm_files(info));
}

json_t *sbi_receipt_prompt(const sb_llm_result *result) {
    return json_pack("{so so sb}", "text", json_stringn(result->text, result->prompt_size),
                     "tokens", tokens_of(result->prompt_tokens, result->prompt_token_count),
                     "is_text", result->prompt_is_text);
}

static json_t *settings_of(const sb_llm_options *options) {
    json_t *stops = json_array();
    for (int64_t i = 0; i < options->stop_count; i++) {
        stops = sbi_receipt_push(stops, json_string(options->stops[i]));
    }
    return json_pack("{sI sf sI sf so so sb sb}", "max_new_tokens",
                     (json_int_t)options->max_new_tokens, "temperature", options->temperature,
                     "top_k", (json_int_t)options->top_k, "top_p", options->top_p, "seed",
                     sbi_receipt_seed(options->seed), "stop", stops, "stop_at_end_token",
                     options->stop_at_end_token, "add_special_tokens", options->add_special_tokens);
}

sb_status sbi_receipt_output(json_t **out, const sb_llm_result *result) {
    sbi_decimal_mode caller;
    SBI_TRY(sbi_decimal_enter(&caller));
    json_t *logprobs = json_array(), *digests = json_array();
    for (int64_t i = 0; i < result->token_count; i++) {
        logprobs = sbi_receipt_push(logprobs, float_of(result->logprobs[i]));
        digests = sbi_receipt_push(digests, json_string(result->digests[i]));
    }
    sbi_decimal_leave(&caller);
    json_t *text =
        json_stringn(result->text + result->prompt_size, result->text_size - result->prompt_size);
    *out = json_pack("{so ss ss so so so}", "text", text, "hash", result->output_hash, "finish",
                     sb_llm_finish_name(result->finish), "tokens",
                     tokens_of(result->tokens, result->token_count), "logprobs", logprobs,
                     "logits_digests", digests);
    return *out ? SB_OK : SBI_RECEIPT_NO_MEMORY();
}

sb_status sb_receipt_of_generation(sb_receipt **out, const sb_llm *model,
                                   const sb_llm_result *result) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(result);
    sb_llm_info info = {.size = sizeof info};
    SBI_TRY(sb_llm_get_info(model, &info));
    /* Otherwise anyone could cut a reply short and call it unfinished. */
    if (result->finish == SB_LLM_UNFINISHED) {
        return SBI_FAIL(SB_ERROR_VALUE, "the sequence is unfinished, so it has no receipt");
    }
    json_t *output;
    SBI_TRY(sbi_receipt_output(&output, result));
    json_t *root = sbi_receipt_put(sbi_receipt_begin("text"), "model", model_of(&info));
    root = sbi_receipt_put(root, "prompt", sbi_receipt_prompt(result));
    root = sbi_receipt_put(root, "settings", settings_of(result->options));
    return sbi_receipt_wrap(out, sbi_receipt_put(root, "output", output));
}
