/* Handing text and token ids to a caller, who frees them with sb_text_free and sb_tokens_free. */
#ifndef SBI_FORMATS_GIVEN_H
#define SBI_FORMATS_GIVEN_H

#include "base/bytes.h"
#include "samebits/text.h"

/* Each passes on `status`, which is that of filling `bytes`. If all went well `out` takes the bytes
 * over; otherwise they are freed and `out` is zero. Either way `bytes` is left empty. */
sb_status sbi_give_text(sb_status status, sb_text *out, sbi_bytes *bytes);
sb_status sbi_give_tokens(sb_status status, sb_tokens *out, sbi_bytes *bytes);

/* Puts a NUL after the bytes, without counting it. */
sb_status sbi_bytes_terminate(sbi_bytes *bytes);

#endif
