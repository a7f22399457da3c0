/* Verifying a receipt of either kind. */
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "verify/receipts/receipt.h"

static sb_status check_options(const sb_verify_options *options, bool is_text) {
    if (is_text && (options->onnx || options->input_count > 0)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the receipt is of a text generation, so takes no ONNX model or inputs");
    }
    if (!is_text && options->llm) {
        return SBI_FAIL(SB_ERROR_VALUE, "the receipt is of an ONNX run, not of a language model");
    }
    if (options->model_path && (options->llm || options->onnx)) {
        return SBI_FAIL(SB_ERROR_VALUE, "give model_path or a loaded model, but not both");
    }
    if (options->reads_no_file && !options->model_path && !options->llm && !options->onnx) {
        return SBI_FAIL(SB_ERROR_VALUE, "the receipt's model must be given");
    }
    for (size_t i = 0; i < options->input_count; i++) {
        SBI_REQUIRE(options->inputs);
        SBI_REQUIRE(options->inputs[i].name);
    }
    return SB_OK;
}

sb_status sb_receipt_verify(sb_context *context, sb_verdict *verdict, const sb_receipt *receipt,
                            const sb_verify_options *options) {
    SBI_REQUIRE(verdict);
    SBI_REQUIRE(receipt);
    /* A caller that overlooks a failure must not read it as agreement. */
    const size_t least = SBI_SIZE_THROUGH(sb_verdict, message);
    sb_verdict ours = {sizeof ours, SB_DIFFERENCE_MODEL, -1, "the receipt could not be checked"};
    SBI_TRY(sbi_options_write(verdict, least, &ours, sizeof ours));
    sb_verify_options given = {0};
    SBI_TRY(sbi_options_read(&given, sizeof given,
                             SBI_SIZE_THROUGH(sb_verify_options, reads_no_file), options));
    const bool is_text = strcmp(sb_receipt_kind(receipt), "text") == 0;
    SBI_TRY(check_options(&given, is_text));
    SBI_TRY(sbi_verdict_clean_error(
        is_text ? sbi_receipt_verify_text(context, &ours, receipt, &given)
                : sbi_receipt_verify_onnx(context, &ours, receipt, &given)));
    return sbi_options_write(verdict, least, &ours, sizeof ours);
}
