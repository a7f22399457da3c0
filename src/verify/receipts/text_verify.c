/* Finding a text receipt's model, and replaying its request. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/hub.h"
#include "llm/replay.h"
#include "verify/receipts/receipt.h"

/* A folder that came with a receipt may be named like a model on the hub, but must not pass so. */
static sbi_where describe(const char *name, const char *revision) {
    return revision ? sbi_verdict_where("%.*s@%s", (int)strcspn(name, "@"), name, revision)
                    : sbi_verdict_where("the folder %s", name);
}

/* The recorded revision, or else the cache's own, since the digests decide. */
static sb_status find_on_hub(sbi_model_folder *folder, const char *name, const char *revision) {
    char wanted[512];
    const size_t plain = strcspn(name, "@");
    snprintf(wanted, sizeof wanted, "%.*s@%.64s", plain < 400 ? (int)plain : 400, name, revision);
    if (sbi_hub_find(folder, wanted) == SB_OK) {
        return SB_OK;
    }
    char message[SBI_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", sb_last_error());
    wanted[strcspn(wanted, "@")] = '\0';
    return sbi_hub_find(folder, wanted) == SB_OK ? SB_OK : SBI_FAIL(SB_ERROR_IO, "%s", message);
}

static sb_status load_named(sb_context *context, sb_llm **model, sbi_where *where,
                            const sb_receipt *receipt) {
    const json_t *name = sbi_receipt_get(receipt->root, "model", "name");
    const json_t *revision = sbi_receipt_get(receipt->root, "model", "revision");
    const char *text = json_string_value(name);
    sbi_model_folder folder;
    if (revision) {
        SBI_TRY(find_on_hub(&folder, text, json_string_value(revision)));
        *where = describe(text, folder.revision);
    } else if (sbi_receipt_locate(folder.path, receipt, name, true)) {
        *where = describe(folder.path, NULL);
    } else {
        return SBI_FAIL(SB_ERROR_IO,
                        "the receipt's model, %s, is no folder here; say where it is (--model)",
                        sbi_json_show(name).text);
    }
    return sb_llm_load(context, model, folder.path);
}

static sb_status read_options(sb_llm_options *options, const char *stops[SB_LLM_MAX_STOPS],
                              const json_t *settings) {
    const json_t *list = json_object_get(settings, "stop");
    if (json_array_size(list) > SB_LLM_MAX_STOPS) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the receipt has more than %d stop strings",
                        SB_LLM_MAX_STOPS);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        stops[i] = json_string_value(json_array_get(list, i));
    }
    *options = (sb_llm_options){
        .size = sizeof *options,
        .max_new_tokens = json_integer_value(json_object_get(settings, "max_new_tokens")),
        .temperature = json_number_value(json_object_get(settings, "temperature")),
        .top_k = json_integer_value(json_object_get(settings, "top_k")),
        .top_p = json_number_value(json_object_get(settings, "top_p")),
        .stops = stops,
        .stop_count = (int64_t)json_array_size(list),
        .stop_at_end_token = json_is_true(json_object_get(settings, "stop_at_end_token")),
        .add_special_tokens = json_is_true(json_object_get(settings, "add_special_tokens"))};
    sbi_receipt_read_seed(json_object_get(settings, "seed"), &options->seed);
    return SB_OK;
}

/* A token that the model lacks is replayed as 0, and then found to differ like any other. */
static void read_tokens(int64_t *tokens, size_t count, const json_t *list,
                        const sb_llm_info *info) {
    for (size_t i = 0; i < count; i++) {
        const int64_t token = json_integer_value(json_array_get(list, i));
        tokens[i] = token < info->vocabulary_size ? token : 0;
    }
}

static sb_status replay(sb_context *context, sb_verdict *verdict, const json_t *root,
                        const sb_llm *model, const sb_llm_info *info, const char *where) {
    sb_llm_options options;
    const char *stops[SB_LLM_MAX_STOPS];
    SBI_TRY(read_options(&options, stops, json_object_get(root, "settings")));
    const json_t *old = sbi_receipt_get(root, "prompt", "tokens");
    const json_t *new = sbi_receipt_get(root, "output", "tokens");
    const size_t old_count = json_array_size(old), count = json_array_size(new);
    int64_t *tokens = sbi_alloc((2 * (uint64_t)count + old_count) * sizeof *tokens);
    if (!tokens) {
        return SB_ERROR_MEMORY;
    }
    int64_t *drawn = tokens + count, *given = drawn + count;
    read_tokens(tokens, count, new, info);
    read_tokens(given, old_count, old, info);
    sb_llm_prompt prompt = {.tokens = given, .token_count = (int64_t)old_count};
    if (json_is_true(sbi_receipt_get(root, "prompt", "is_text"))) {
        const json_t *text = sbi_receipt_get(root, "prompt", "text");
        prompt = (sb_llm_prompt){json_string_value(text), json_string_length(text)};
    }
    sb_llm_result *result = NULL;
    sb_status status =
        sbi_llm_replay(context, &result, drawn, model, &prompt, &options, tokens, (int64_t)count);
    if (status == SB_OK) {
        status = sbi_receipt_compare_text(verdict, root, result, drawn);
    }
    if (status == SB_OK && verdict->difference == SB_DIFFERENCE_NONE) {
        status = sbi_receipt_agree_on_text(verdict, root, result, info->tokenizer, where);
    }
    sb_llm_result_destroy(result);
    sbi_free(tokens);
    return status;
}

/* `where` is filled in if it is empty. */
static sb_status verify_with(sb_context *context, sb_verdict *verdict, const json_t *root,
                             const sb_llm *model, sbi_where *where) {
    sb_llm_info info = {.size = sizeof info};
    SBI_TRY(sb_llm_get_info(model, &info));
    if (!*where->text) {
        *where = describe(info.name, info.revision);
    }
    json_t *files = sbi_receipt_llm_files(&info);
    if (!files) {
        return SBI_RECEIPT_NO_MEMORY();
    }
    const bool same =
        sbi_verdict_on_files(verdict, sbi_receipt_get(root, "model", "files"), files, where->text);
    json_decref(files);
    return same ? replay(context, verdict, root, model, &info, where->text) : SB_OK;
}

sb_status sbi_receipt_verify_text(sb_context *context, sb_verdict *verdict,
                                  const sb_receipt *receipt, const sb_verify_options *options) {
    sbi_where where = {""};
    if (options->llm) {
        return verify_with(context, verdict, receipt->root, options->llm, &where);
    }
    sb_llm *model = NULL;
    SBI_TRY(options->model_path ? sb_llm_load(context, &model, options->model_path)
                                : load_named(context, &model, &where, receipt));
    const sb_status status = verify_with(context, verdict, receipt->root, model, &where);
    sb_llm_release(model);
    return status;
}
