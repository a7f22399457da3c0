/* SameBits\LanguageModel. */
#include "methods.h"
#include "receipts.h"
#include "stream.h"

METHOD(LanguageModel, load) {
    zend_string *path;
    PARSE("P", &path);
    SBI_PHP_TRY(
        sbi_php_load(return_value, sbi_php.language_model, SBI_PHP_LANGUAGE, ZSTR_VAL(path)));
}

static sb_status read_stops(const HashTable *list, const char **stops, int64_t *count) {
    sb_text texts[SB_LLM_MAX_STOPS];
    *count = list ? zend_hash_num_elements(list) : 0;
    if (*count > SB_LLM_MAX_STOPS) {
        return SBI_FAIL(SB_ERROR_VALUE, "stop has %d strings, but may have at most %d", (int)*count,
                        SB_LLM_MAX_STOPS);
    }
    SBI_TRY(list ? sbi_php_texts("stop", list, texts) : SB_OK);
    for (int i = 0; i < *count; i++) {
        stops[i] = texts[i].data;
        if (strlen(stops[i]) != texts[i].size) {
            return SBI_FAIL(SB_ERROR_VALUE, "stop[%d] holds a NUL, which a stop string can't", i);
        }
    }
    return SB_OK;
}

/* Makes the return value a TextStream from the arguments, whose first is a list if `count` is
 * given. */
static void start(INTERNAL_FUNCTION_PARAMETERS, int64_t *count) {
    sb_llm_options options = SB_LLM_DEFAULTS;
    zend_long max_new_tokens = options.max_new_tokens, top_k = options.top_k, seed = 0;
    union {
        zend_string *text;
        HashTable *list;
    } prompt;
    HashTable *stop = NULL;
    PARSE(count ? "h|ldldlhb" : "S|ldldlhb", &prompt, &max_new_tokens, &options.temperature, &top_k,
          &options.top_p, &seed, &stop, &options.add_special_tokens);
    SBI_PHP_ENTER(sbi_php_model, model);
    const char *stops[SB_LLM_MAX_STOPS];
    SBI_PHP_TRY(read_stops(stop, stops, &options.stop_count));
    options.stops = stops;
    options.max_new_tokens = max_new_tokens;
    options.top_k = top_k;
    options.seed = (uint64_t)seed;
    if (!count) {
        const sb_text text = {ZSTR_VAL(prompt.text), ZSTR_LEN(prompt.text)};
        SBI_PHP_TRY(sbi_php_stream_start(context, return_value, model, &text, 1, &options));
        return;
    }
    *count = zend_hash_num_elements(prompt.list);
    sb_text *texts = safe_emalloc(*count, sizeof *texts, 0);
    sb_status status = sbi_php_texts("prompts", prompt.list, texts);
    if (status == SB_OK) {
        status = sbi_php_stream_start(context, return_value, model, texts, *count, &options);
    }
    efree(texts);
    SBI_PHP_TRY(status);
}

METHOD(LanguageModel, stream) {
    start(INTERNAL_FUNCTION_PARAM_PASSTHRU, NULL);
}

METHOD(LanguageModel, generate) {
    zval stream;
    ZVAL_NULL(&stream);
    start(execute_data, &stream, NULL);
    if (!EG(exception)) {
        sbi_php_check(sbi_php_stream_result(sbi_php_handle(&stream), return_value, 0));
    }
    zval_ptr_dtor(&stream);
}

METHOD(LanguageModel, generateAll) {
    zval stream;
    int64_t count = 0;
    ZVAL_NULL(&stream);
    start(execute_data, &stream, &count);
    array_init(return_value);
    for (int64_t i = 0; i < count && !EG(exception); i++) {
        zval result;
        if (sbi_php_check(sbi_php_stream_result(sbi_php_handle(&stream), &result, i))) {
            add_next_index_zval(return_value, &result);
        }
    }
    zval_ptr_dtor(&stream);
}

typedef sb_status pass(sb_context *context, sb_tensor **out, const sb_llm *model,
                       const int64_t *tokens, int64_t count);

static void run_pass(INTERNAL_FUNCTION_PARAMETERS, pass *run) {
    HashTable *list;
    PARSE("h", &list);
    SBI_PHP_ENTER(sbi_php_model, model);
    const int64_t count = zend_hash_num_elements(list);
    sb_tensor **out = sbi_php_new_tensor(return_value);
    int64_t *ids = safe_emalloc(count, sizeof *ids, 0);
    sb_status status = sbi_php_integers("ids", list, ids, count);
    if (status == SB_OK) {
        status = run(context, out, model->files.llm, ids, count);
    }
    efree(ids);
    SBI_PHP_TRY(status);
}

METHOD(LanguageModel, logits) {
    run_pass(INTERNAL_FUNCTION_PARAM_PASSTHRU, sb_llm_logits);
}

METHOD(LanguageModel, score) {
    run_pass(INTERNAL_FUNCTION_PARAM_PASSTHRU, sb_llm_score);
}

METHOD(LanguageModel, tokenizer) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_model, model);
    sbi_php_share(return_value, sbi_php.tokenizer, model);
}

METHOD(LanguageModel, verify) {
    zend_string *json;
    PARSE("S", &json);
    SBI_PHP_ENTER(sbi_php_model, model);
    const sb_verify_options options = {
        .size = sizeof options, .llm = model->files.llm, .reads_no_file = true};
    sb_verdict verdict;
    SBI_PHP_TRY(sbi_php_verify(context, &verdict, json, &options));
    sbi_php_verdict(return_value, &verdict);
}
