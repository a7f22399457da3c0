/* Text and token ids, as calls take and give them. */
#ifndef SAMEBITS_TEXT_H
#define SAMEBITS_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "api.h"

/* Bytes with their count, so that a NUL is text like any other. What a call gives is also followed
 * by a NUL, which is not counted. */
typedef struct sb_text {
    const char *data;
    size_t size;
} sb_text;

typedef struct sb_tokens {
    const int64_t *ids;
    int64_t count;
} sb_tokens;

/* A call that fills an `out` of either type ignores what it held, and leaves it zero if it fails.
 * These free what such a call gave, and zero the struct. NULL and a zero struct are ignored. */
SB_API void sb_text_free(sb_text *text);
SB_API void sb_tokens_free(sb_tokens *tokens);

#endif
