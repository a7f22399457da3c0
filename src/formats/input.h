/* Reading a file or a pipe from front to back. Messages leave the path to sbi_name_file. */
#ifndef SBI_FORMATS_INPUT_H
#define SBI_FORMATS_INPUT_H

#include <stdint.h>

#include "base/bytes.h"

typedef struct sbi_input {
    int descriptor;
    int64_t left; /* unread bytes; -1 where that is unknown, as in a pipe */
} sbi_input;

sb_status sbi_input_open(sbi_input *input, const char *path);
void sbi_input_close(sbi_input *input);

/* Reads `size` bytes, or fewer if the file ends first. */
sb_status sbi_input_read(sbi_input *input, void *buffer, size_t size, size_t *got);

/* Appends up to `limit` bytes. Memory is taken only for bytes that exist, so the limit may come
 * from a header that is not trusted. */
sb_status sbi_input_append(sbi_input *input, sbi_bytes *bytes, uint64_t limit);

/* Gives SB_ERROR_IO, with the message "WHAT: " and the words for an errno value. */
sb_status sbi_fail_system(const char *what, int error);
/* The errno value behind this thread's latest SB_ERROR_IO. */
int sbi_last_system_error(void);

/* Passes `status` on, with the path put before the message if it is a failure. */
sb_status sbi_name_file(sb_status status, const char *path);

#endif
