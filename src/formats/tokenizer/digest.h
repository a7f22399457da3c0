/* What a model asks of its tokenizer beyond the public calls. */
#ifndef SBI_FORMATS_TOKENIZER_DIGEST_H
#define SBI_FORMATS_TOKENIZER_DIGEST_H

#include "samebits/tokenizer.h"

/* The SHA-256, in hexadecimal, of the very bytes that were parsed. It is borrowed. */
const char *sbi_tokenizer_digest(const sb_tokenizer *tokenizer);

#endif
