/* Public structs that start with their own size, so that later versions can add fields. A new
 * field must start at or past the old sizeof: an old caller's tail padding holds garbage. */
#ifndef SBI_BASE_OPTIONS_H
#define SBI_BASE_OPTIONS_H

#include <stddef.h>

#include "samebits/status.h"

/* The size to pass as `least`: a struct up to the last field of its first release. */
#define SBI_SIZE_THROUGH(type, field)                                                              \
    (offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)))

/* Copies the fields that the caller's `options` has over the defaults in `ours`, which is `size`
 * bytes long. NULL keeps the defaults. Fields that this version lacks must be zero. */
sb_status sbi_options_read(void *ours, size_t size, size_t least, const void *options);

/* Copies as much of `ours` as the caller's `result` has room for. */
sb_status sbi_options_write(void *result, size_t least, const void *ours, size_t size);

#endif
