/* Receipts in a build without Jansson. */
#include "formats/list.h"
#include "verify/receipts/detect.h"

static sb_status missing(sb_receipt **out) {
    if (out) {
        *out = NULL;
    }
    return sbi_format_missing("receipts");
}

void sb_receipt_destroy(sb_receipt *receipt) {
    (void)receipt;
}

const char *sb_receipt_kind(const sb_receipt *receipt) {
    (void)receipt;
    return "";
}

sb_status sb_receipt_of_generation(sb_receipt **out, const sb_llm *model,
                                   const sb_llm_result *result) {
    (void)model, (void)result;
    return missing(out);
}

sb_status sb_receipt_run(sb_context *context, sb_receipt **out, sb_tensor **outputs,
                         const sb_onnx_model *model, const sb_receipt_input *inputs,
                         size_t input_count, const sb_receipt_run_options *options) {
    (void)context, (void)outputs, (void)model, (void)inputs, (void)input_count, (void)options;
    return missing(out);
}

sb_status sb_receipt_format(const sb_receipt *receipt, sb_text *out) {
    (void)receipt;
    if (out) {
        *out = (sb_text){0};
    }
    return missing(NULL);
}

sb_status sb_receipt_save(const sb_receipt *receipt, const char *path) {
    (void)receipt, (void)path;
    return missing(NULL);
}

sb_status sb_receipt_parse(sb_receipt **out, const char *json, size_t size) {
    (void)json, (void)size;
    return missing(out);
}

sb_status sb_receipt_load(sb_receipt **out, const char *path) {
    (void)path;
    return missing(out);
}

sb_status sb_receipt_verify(sb_context *context, sb_verdict *verdict, const sb_receipt *receipt,
                            const sb_verify_options *options) {
    (void)context, (void)verdict, (void)receipt, (void)options;
    return missing(NULL);
}

sb_status sbi_receipt_detect(sb_receipt **out, const sbi_bytes *text, const char *path) {
    (void)text, (void)path;
    *out = NULL;
    return SB_OK;
}
