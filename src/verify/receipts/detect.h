/* Reading a file that may be a receipt or something else. */
#ifndef SBI_VERIFY_RECEIPTS_DETECT_H
#define SBI_VERIFY_RECEIPTS_DETECT_H

#include "base/bytes.h"
#include "samebits/receipt.h"

/* sb_receipt_load for the decoded text of the file at `path`, except that text which does not
 * claim to be a receipt gives SB_OK and NULL. */
sb_status sbi_receipt_detect(sb_receipt **out, const sbi_bytes *text, const char *path);

#endif
