/* Reading JSON files with Jansson, and checking their fields. Only for builds that have it.
 * Messages leave the path to sbi_name_file, so that a reader names it once for all its checks. */
#ifndef SBI_FORMATS_JSON_JSON_H
#define SBI_FORMATS_JSON_JSON_H

#include <jansson.h>

#include "formats/shown.h"
#include "formats/text.h"
#include "samebits/tensor.h"
#include "samebits/text.h"

/* Reads a file of at most `limit` bytes, in UTF-8 or UTF-16. A repeated key is an error, and a
 * string may hold a NUL. `digest`, if given, gets the SHA-256 of the file's bytes as they were
 * read. The caller gives the result to json_decref; after a failure it is NULL. */
sb_status sbi_json_load(json_t **root, const char *path, uint64_t limit,
                        char digest[SB_DIGEST_SIZE]);

/* `flags` are Jansson's. */
sb_status sbi_json_parse(json_t **root, const char *text, size_t size, size_t flags);

/* A value as the file has it, cut short for a message; "missing" for NULL. */
sbi_excerpt sbi_json_show(const json_t *value);

/* SB_ERROR_FORMAT, with the message: "FIELD" is VALUE, but must be RULE. */
sb_status sbi_json_refuse(const char *field, const json_t *value, const char *rule);

/* Passes `status` on, with the field that was being read put before the message of a failure. */
sb_status sbi_json_within(sb_status status, const char *field);

/* An object's field; NULL if it is missing or null, or if `object` is no object. */
json_t *sbi_json_field(const json_t *object, const char *key);

/* Whether the value is exactly that string. */
bool sbi_json_is(const json_t *value, const char *string);

typedef enum sbi_json_need {
    SBI_JSON_OPTIONAL, /* a field that is missing or null leaves `*value` as it was */
    SBI_JSON_REQUIRED
} sbi_json_need;

/* Typed fields. What they give is borrowed from the object. A string with a NUL is refused, unless
 * it is read as text. A number may be written as an integer. */
sb_status sbi_json_bool(const json_t *object, const char *key, sbi_json_need need, bool *value);
sb_status sbi_json_integer(const json_t *object, const char *key, sbi_json_need need, int64_t least,
                           int64_t most, int64_t *value);
sb_status sbi_json_number(const json_t *object, const char *key, sbi_json_need need, double *value);
sb_status sbi_json_string(const json_t *object, const char *key, sbi_json_need need,
                          const char **value);
sb_status sbi_json_text(const json_t *object, const char *key, sbi_json_need need, sb_text *value);
sb_status sbi_json_array(const json_t *object, const char *key, sbi_json_need need, json_t **value);
sb_status sbi_json_object(const json_t *object, const char *key, sbi_json_need need,
                          json_t **value);

#endif
