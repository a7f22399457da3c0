/* Text from outside, made safe for a message or a terminal. */
#ifndef SBI_FORMATS_SHOWN_H
#define SBI_FORMATS_SHOWN_H

#include <stddef.h>

/* Copies the first character of `text` to `shown`, as an escape such as \x1b if it is a control
 * or not UTF-8. Returns its length in `text`. */
size_t sbi_show_character(const char *text, size_t size, char shown[8]);

/* The same for as much as fits, with "..." for the rest. `room` is 12 or more. */
void sbi_show_text(char *to, size_t room, const char *text, size_t size);

/* Part of a file, escaped and cut short for a message: `sbi_excerpt_of(...).text`. */
typedef struct sbi_excerpt {
    char text[112];
} sbi_excerpt;

sbi_excerpt sbi_excerpt_of(const char *text, size_t size);

/* The same of a string, as an argument for "%s". */
#define SBI_SHOWN(string) (sbi_excerpt_of(string, __builtin_strlen(string)).text)

#endif
