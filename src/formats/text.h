/* Text files, in the encodings that editors save. */
#ifndef SBI_FORMATS_TEXT_H
#define SBI_FORMATS_TEXT_H

#include <stdbool.h>

#include "formats/input.h"

/* How many of a file's first bytes are enough to tell text from other data. */
#define SBI_TEXT_SAMPLE 4096

bool sbi_text_is_likely(const sbi_bytes *start);

/* Drops a byte-order mark, turns UTF-16 of either order into UTF-8 and puts a NUL after the last
 * byte. Other bytes are kept even if they are not UTF-8. A NUL within the text is an error. */
sb_status sbi_text_decode(sbi_bytes *text);

/* Reads and decodes a JSON file of at most `limit` bytes. The caller frees `text`, always.
 * `digest`, if given, gets the SHA-256 of the file's bytes as they were read. */
sb_status sbi_text_load(sbi_bytes *text, const char *path, uint64_t limit, char *digest);

#endif
