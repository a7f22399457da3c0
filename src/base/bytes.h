/* A growing run of bytes. Start from `sbi_bytes bytes = {0}`. */
#ifndef SBI_BASE_BYTES_H
#define SBI_BASE_BYTES_H

#include <stddef.h>
#include <stdint.h>

#include "samebits/status.h"

typedef struct sbi_bytes {
    char *data; /* aligned for any number */
    size_t size, capacity;
} sbi_bytes;

/* Makes room for `more` bytes after the first `size`. On success, data is not NULL. */
sb_status sbi_bytes_reserve(sbi_bytes *bytes, size_t more);
sb_status sbi_bytes_append(sbi_bytes *bytes, const void *data, size_t size);
void sbi_bytes_free(sbi_bytes *bytes);

/* Changes the byte order of `count` elements of `size` bytes. */
void sbi_reverse_bytes(uint8_t *data, int64_t count, size_t size);

#endif
