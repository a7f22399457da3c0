#include "receipts.h"

sb_status sbi_php_format_receipt(sb_receipt *receipt) {
    const sb_status status = sb_receipt_format(receipt, sbi_php_text());
    sb_receipt_destroy(receipt);
    return status;
}

sb_status sbi_php_verify(sb_context *context, sb_verdict *verdict, const zend_string *json,
                         const sb_verify_options *options) {
    sb_receipt *receipt;
    SBI_TRY(sb_receipt_parse(&receipt, ZSTR_VAL(json), ZSTR_LEN(json)));
    const char *kind = sb_receipt_kind(receipt), *wanted = options->llm ? "text" : "onnx";
    verdict->size = sizeof *verdict;
    const sb_status status =
        strcmp(kind, wanted) == 0
            ? sb_receipt_verify(context, verdict, receipt, options)
            : SBI_FAIL(SB_ERROR_VALUE, "the receipt is of kind '%s', but this model's are '%s'",
                       kind, wanted);
    sb_receipt_destroy(receipt);
    return status;
}

void sbi_php_verdict(zval *out, const sb_verdict *verdict) {
    zval value;
    object_init_ex(out, sbi_php.verdict);
    ZVAL_BOOL(&value, verdict->difference == SB_DIFFERENCE_NONE);
    sbi_php_set(out, "ok", &value);
    ZVAL_LONG(&value, verdict->index);
    sbi_php_set(out, "index", &value);
    sbi_php_set_text(out, "difference", sb_difference_name(verdict->difference), SIZE_MAX);
    sbi_php_set_text(out, "message", verdict->message, SIZE_MAX);
}
