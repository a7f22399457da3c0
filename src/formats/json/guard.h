/* json_loadb, made safe from a lack of memory. */
#ifndef SBI_FORMATS_JSON_GUARD_H
#define SBI_FORMATS_JSON_GUARD_H

#include <jansson.h>

#include "samebits/status.h"

/* It fails only for lack of memory. If the text is not JSON, *root is NULL and `error` says why. */
sb_status sbi_json_try(json_t **root, const char *text, size_t size, size_t flags,
                       json_error_t *error);

#endif
