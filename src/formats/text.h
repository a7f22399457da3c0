/* Text in the encodings that editors save, and text that is safe to show. */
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

/* Reads and decodes a whole file of at most `limit` bytes. The caller frees `text`, always.
 * `digest`, if given, gets the SHA-256 of the file's bytes as they were read. */
sb_status sbi_text_load(sbi_bytes *text, const char *path, uint64_t limit, char *digest);

/* The length of the UTF-8 character at `text`, and its code; 0 if it is not valid. */
size_t sbi_utf8_next(const char *text, size_t size, uint32_t *code);

/* Whether a terminal would act on the character or hide it, rather than show it. */
bool sbi_is_control(uint32_t code);

/* Copies the first character of `text` to `shown`, as an escape such as \x1b if it is a control
 * or not UTF-8. Returns its length in `text`. */
size_t sbi_show_character(const char *text, size_t size, char shown[8]);

/* Part of a file, escaped and cut short for a message: `sbi_excerpt_of(...).text`. */
typedef struct sbi_excerpt {
    char text[112];
} sbi_excerpt;

sbi_excerpt sbi_excerpt_of(const char *text, size_t size);

#endif
