/* Receipts as JSON strings, and SameBits\Verdict. */
#ifndef SBI_PHP_RECEIPTS_H
#define SBI_PHP_RECEIPTS_H

#include "extension.h"
#include "samebits/receipt.h"

/* Destroys the receipt, and leaves its JSON for sbi_php_take_text. */
sb_status sbi_php_format_receipt(sb_receipt *receipt);

/* The options give the model and every input, and forbid reading what the receipt names. */
sb_status sbi_php_verify(sb_context *context, sb_verdict *verdict, const zend_string *json,
                         const sb_verify_options *options);

void sbi_php_verdict(zval *out, const sb_verdict *verdict);

#endif
