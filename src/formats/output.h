/* Writing a file so that it changes all at once or not at all.
 *
 * The bytes go to a new file in the same folder, which is synced and renamed over the old one. It
 * takes the old one's permissions, and a symbolic link is followed, not replaced. What is not a
 * regular file, such as a pipe or /dev/null, is written straight to. */
#ifndef SBI_FORMATS_OUTPUT_H
#define SBI_FORMATS_OUTPUT_H

#include <stddef.h>

#include "samebits/status.h"
#include "samebits/text.h"

typedef struct sbi_output sbi_output;

typedef sb_status (*sbi_writer)(sbi_output *output, const void *content);

/* Makes `path` hold what `writer` writes, unless anything fails. The message names the path. */
sb_status sbi_write_file(const char *path, sbi_writer writer, const void *content);

/* The same for bytes that are all at hand. */
sb_status sbi_write_text(const char *path, sb_text text);

/* Unbuffered. */
sb_status sbi_output_write(sbi_output *output, const void *data, size_t size);

#endif
