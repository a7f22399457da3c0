/* Unicode's normalization forms. */
#ifndef SBI_FORMATS_TOKENIZER_FORMS_H
#define SBI_FORMATS_TOKENIZER_FORMS_H

#include "formats/tokenizer/unicode.h"

typedef enum sbi_form {
    SBI_NFD = 0,
    SBI_NFC = 1,
    SBI_NFKD = 2,
    SBI_NFKC = SBI_NFC | SBI_NFKD
} sbi_form;

sb_status sbi_append_form(sbi_bytes *out, sb_text text, sbi_form form);

#endif
