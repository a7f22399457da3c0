/* Reading and writing UTF-8. */
#ifndef SBI_FORMATS_UTF8_H
#define SBI_FORMATS_UTF8_H

#include "base/bytes.h"

/* U+FFFD, which stands for bytes that form no character. */
#define SBI_REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at `text`, and its code; 0 if it is not valid. */
size_t sbi_utf8_next(const char *text, size_t size, uint32_t *code);

/* How many bytes come before the first that is not valid. */
size_t sbi_utf8_valid_size(const char *text, size_t size);

/* How many bytes, at least one, are a character or could start one. `*missing` is how many more
 * it would need, or -1 if the first byte can start none. */
size_t sbi_utf8_begun(const char *text, size_t size, int *missing);

sb_status sbi_append_character(sbi_bytes *text, uint32_t code);

#endif
