/* A model folder's JSON files, and receipts. */
#include <string.h>

#include "fuzz.h"
#include "samebits/io.h"
#include "samebits/receipt.h"

static sb_llm *llm;
static sb_onnx_model *onnx;
static sb_tensor *x;

void fuzz_load_models(void) {
    const sb_onnx_options options = {sizeof options, .node_by_node = true, .digests = true};
    REQUIRE(sb_llm_load(NULL, &llm, "models/text") == SB_OK);
    REQUIRE(sb_onnx_load(NULL, &onnx, "models/onnx/model.onnx", &options) == SB_OK);
    REQUIRE(sb_load(NULL, &x, "models/onnx/x.npy") == SB_OK);
}

void fuzz_receipt(sb_context *context, const char *data, size_t size) {
    sb_receipt *receipt, *again = NULL;
    if (sb_receipt_parse(&receipt, data, size) != SB_OK) {
        return;
    }
    const bool is_text = strcmp(sb_receipt_kind(receipt), "text") == 0;
    const sb_verify_options options = {sizeof options,
                                       .llm = is_text ? llm : NULL,
                                       .onnx = is_text ? NULL : onnx,
                                       .inputs = is_text ? NULL : &(sb_receipt_input){"x", x},
                                       .input_count = !is_text,
                                       .reads_no_file = true};
    sb_verdict verdict = {sizeof verdict};
    const sb_status verified = sb_receipt_verify(context, &verdict, receipt, &options);
    REQUIRE(verified == SB_OK || verdict.difference != SB_DIFFERENCE_NONE);
    for (const char *c = verdict.message; *c; c++) {
        REQUIRE((unsigned char)*c >= ' ' && *c != 127);
    }
    sb_text text = {0};
    if (sb_receipt_format(receipt, &text) == SB_OK) {
        const sb_status status = sb_receipt_parse(&again, text.data, text.size);
        REQUIRE(status == SB_OK || status == SB_ERROR_MEMORY);
    }
    sb_text_free(&text);
    sb_receipt_destroy(again);
    sb_receipt_destroy(receipt);
}

/* Whatever a model generates, its receipt holds. */
static void generate(sb_context *context, const sb_llm *model) {
    sb_llm_options options = SB_LLM_DEFAULTS;
    options.max_new_tokens = 2;
    sb_llm_result *result = NULL;
    sb_receipt *receipt = NULL;
    sb_verdict verdict = {sizeof verdict};
    const sb_verify_options with = {sizeof with, .llm = model, .reads_no_file = true};
    const sb_llm_prompt prompt = {"abab", 4};
    if (sb_llm_generate(context, &result, model, &prompt, 1, &options, NULL, NULL) == SB_OK &&
        sb_receipt_of_generation(&receipt, model, result) == SB_OK &&
        sb_receipt_verify(context, &verdict, receipt, &with) == SB_OK) {
        REQUIRE(verdict.difference == SB_DIFFERENCE_NONE);
    }
    sb_receipt_destroy(receipt);
    sb_llm_result_destroy(result);
}

/* The input replaces the file that it seems to be. A config.json is tried with the weights of the
 * family that it names. */
void fuzz_config(sb_context *context, const char *data, size_t size) {
    static const struct place {
        const char *word, *folder, *file;
    } places[] = {{"weight_map", "models/sharded", "model.safetensors.index.json"},
                  {"do_sample", "models/generation", "generation_config.json"},
                  {"gpt2", "models/gpt2", "config.json"},
                  {"qwen2", "models/qwen2", "config.json"},
                  {"", "models/llama", "config.json"}};
    const struct place *place = places;
    while (*place->word && !memmem(data, size, place->word, strlen(place->word))) {
        place++;
    }
    char path[64];
    snprintf(path, sizeof path, "%s/%s", place->folder, place->file);
    fuzz_put(path, data, size);
    sb_llm *model;
    if (sb_llm_load(context, &model, place->folder) == SB_OK) {
        generate(context, model);
        sb_llm_release(model);
    }
}
