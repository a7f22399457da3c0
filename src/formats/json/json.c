#include "formats/json/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "formats/json/guard.h"

sb_status sbi_json_parse(json_t **root, const char *text, size_t size, size_t flags) {
    json_error_t error;
    SBI_TRY(sbi_json_try(root, text, size, flags, &error));
    if (*root) {
        return SB_OK;
    }
    return SBI_FAIL(SB_ERROR_FORMAT, "not valid JSON: line %d, column %d: %s", error.line,
                    error.column, SBI_SHOWN(error.text));
}

sb_status sbi_json_load(json_t **root, const char *path, uint64_t limit,
                        char digest[SB_DIGEST_SIZE]) {
    sbi_bytes text = {0};
    *root = NULL;
    sb_status status = sbi_text_load(&text, path, limit, digest);
    if (status == SB_OK) {
        status =
            sbi_json_parse(root, text.data, text.size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL);
    }
    sbi_bytes_free(&text);
    return status;
}

static int keep_start(const char *piece, size_t size, void *start) {
    const size_t used = strlen(start), room = sizeof(sbi_excerpt) - 1 - used;
    strncat(start, piece, size < room ? size : room);
    return size < room ? 0 : -1;
}

sbi_excerpt sbi_json_show(const json_t *value) {
    char start[sizeof(sbi_excerpt)] = "";
    if (!value) {
        return (sbi_excerpt){"missing"};
    }
    json_dump_callback(value, keep_start, start, JSON_ENCODE_ANY);
    return sbi_excerpt_of(start, strlen(start));
}

sb_status sbi_json_refuse(const char *field, const json_t *value, const char *rule) {
    return SBI_FAIL(SB_ERROR_FORMAT, "\"%s\" is %s, but must be %s", SBI_SHOWN(field),
                    sbi_json_show(value).text, rule);
}

sb_status sbi_json_within(sb_status status, const char *field) {
    return status == SB_OK ? SB_OK : SBI_FAIL(status, "%s: %s", field, sb_last_error());
}

json_t *sbi_json_field(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool sbi_json_is(const json_t *value, const char *string) {
    return json_is_string(value) && json_string_length(value) == strlen(string) &&
           strcmp(json_string_value(value), string) == 0;
}

/* The answer for a field that does not have the wanted form. */
static sb_status lacking(const json_t *object, const char *key, sbi_json_need need,
                         const char *rule) {
    return need == SBI_JSON_OPTIONAL && !sbi_json_field(object, key)
               ? SB_OK
               : sbi_json_refuse(key, json_object_get(object, key), rule);
}

sb_status sbi_json_bool(const json_t *object, const char *key, sbi_json_need need, bool *value) {
    const json_t *field = json_object_get(object, key);
    if (!json_is_boolean(field)) {
        return lacking(object, key, need, "true or false");
    }
    *value = json_is_true(field);
    return SB_OK;
}

sb_status sbi_json_integer(const json_t *object, const char *key, sbi_json_need need, int64_t least,
                           int64_t most, int64_t *value) {
    const json_t *field = json_object_get(object, key);
    const int64_t number = json_integer_value(field);
    if (!json_is_integer(field) || number < least || number > most) {
        char rule[80];
        snprintf(rule, sizeof rule, "an integer from %" PRId64 " to %" PRId64, least, most);
        return lacking(object, key, need, rule);
    }
    *value = number;
    return SB_OK;
}

sb_status sbi_json_number(const json_t *object, const char *key, sbi_json_need need,
                          double *value) {
    const json_t *field = json_object_get(object, key);
    if (!json_is_number(field)) {
        return lacking(object, key, need, "a number");
    }
    *value = json_number_value(field);
    return SB_OK;
}

sb_status sbi_json_string(const json_t *object, const char *key, sbi_json_need need,
                          const char **value) {
    const json_t *field = json_object_get(object, key);
    if (!json_is_string(field)) {
        return lacking(object, key, need, "a string");
    }
    if (strlen(json_string_value(field)) != json_string_length(field)) {
        return sbi_json_refuse(key, field, "a string with no NUL");
    }
    *value = json_string_value(field);
    return SB_OK;
}

sb_status sbi_json_text(const json_t *object, const char *key, sbi_json_need need, sb_text *value) {
    const json_t *field = json_object_get(object, key);
    if (!json_is_string(field)) {
        return lacking(object, key, need, "a string");
    }
    *value = (sb_text){json_string_value(field), json_string_length(field)};
    return SB_OK;
}

sb_status sbi_json_array(const json_t *object, const char *key, sbi_json_need need,
                         json_t **value) {
    json_t *field = json_object_get(object, key);
    if (!json_is_array(field)) {
        return lacking(object, key, need, "a list");
    }
    *value = field;
    return SB_OK;
}

sb_status sbi_json_object(const json_t *object, const char *key, sbi_json_need need,
                          json_t **value) {
    json_t *field = json_object_get(object, key);
    if (!json_is_object(field)) {
        return lacking(object, key, need, "an object");
    }
    *value = field;
    return SB_OK;
}
