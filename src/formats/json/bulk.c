#include "formats/json/bulk.h"

#include <string.h>

#include "base/error.h"
#include "formats/utf8.h"

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static bool take(sbi_json_walk *walk, char mark) {
    while (walk->at < walk->end && is_blank(*walk->at)) {
        walk->at++;
    }
    const bool found = walk->at < walk->end && *walk->at == mark;
    walk->at += found;
    return found;
}

/* From just after a string's first quotation mark to just after its last. */
static const char *pass_string(const char *at, const char *end) {
    while (at < end && *at != '"') {
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return at + (at < end);
}

/* Up to the next comma, colon or closing bracket that belongs to the walk, less white space. */
static sb_text take_value(sbi_json_walk *walk) {
    const char *at = walk->at, *start = NULL, *end = at;
    for (size_t depth = 0; at < walk->end;) {
        const char byte = *at;
        const bool closes = byte == ']' || byte == '}';
        if (depth == 0 && (closes || byte == ',' || byte == ':')) {
            break;
        }
        depth = depth + (byte == '[' || byte == '{') - closes;
        start = start || is_blank(byte) ? start : at;
        at = byte == '"' ? pass_string(at + 1, walk->end) : at + 1;
        end = is_blank(byte) ? end : at;
    }
    walk->at = at;
    return (sb_text){start ? start : at, start ? (size_t)(end - start) : 0};
}

sbi_json_walk sbi_json_walk_over(sb_text text, char opener) {
    sbi_json_walk walk = {.at = text.data, .end = text.data ? text.data + text.size : NULL};
    if (text.data && take(&walk, opener)) {
        walk.closer = opener == '[' ? ']' : '}';
    }
    return walk;
}

static bool take_item(sbi_json_walk *walk) {
    if (take(walk, walk->closer)) {
        walk->complete = walk->at == walk->end;
        return false;
    }
    if (walk->value.data && !take(walk, ',')) {
        return false;
    }
    if (walk->closer == '}') {
        walk->key = take_value(walk);
        if (!take(walk, ':')) {
            return false;
        }
    }
    walk->value = take_value(walk);
    return walk->value.size > 0;
}

bool sbi_json_walk_next(sbi_json_walk *walk) {
    if (walk->closer && !take_item(walk)) {
        walk->closer = 0;
    }
    return walk->closer;
}

sb_text sbi_json_member(sb_text object, const char *key) {
    const size_t size = strlen(key);
    for (sbi_json_walk walk = sbi_json_walk_over(object, '{'); sbi_json_walk_next(&walk);) {
        if (walk.key.size == size + 2 && memcmp(walk.key.data + 1, key, size) == 0) {
            return walk.value;
        }
    }
    return (sb_text){0};
}

static sb_status copy_around(sbi_bytes *rest, sb_text text, const sb_text values[2]) {
    const char *at = text.data;
    for (int i = 0; i < 2; i++) {
        if (values[i].data) {
            SBI_TRY(sbi_bytes_append(rest, at, (size_t)(values[i].data - at)));
            SBI_TRY(sbi_bytes_append(rest, "0", 1));
            at = values[i].data + values[i].size;
        }
    }
    return sbi_bytes_append(rest, at, (size_t)(text.data + text.size - at));
}

sb_status sbi_json_parse_around(json_t **root, sb_text text, sb_text first, sb_text second) {
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL;
    const bool swap = first.data && second.data && second.data < first.data;
    sbi_bytes rest = {0};
    *root = NULL;
    sb_status status =
        copy_around(&rest, text, (const sb_text[]){swap ? second : first, swap ? first : second});
    if (status == SB_OK) {
        status = sbi_json_parse(root, rest.data, rest.size, flags);
    }
    sbi_bytes_free(&rest);
    /* Only the whole text gives a mistake its true line and column. */
    return status == SB_ERROR_FORMAT ? sbi_json_parse(root, text.data, text.size, flags) : status;
}

static bool is_plain(sb_text text) {
    uint32_t code;
    for (size_t at = 0, size; at < text.size; at += size) {
        size = sbi_utf8_next(text.data + at, text.size - at, &code);
        if (size == 0 || code < ' ' || code == '"' || code == '\\') {
            return false;
        }
    }
    return true;
}

sb_status sbi_json_unquote(sb_text *string, sb_text written, sbi_bytes *scratch) {
    *string = (sb_text){0};
    if (written.size < 2 || written.data[0] != '"' || written.data[written.size - 1] != '"') {
        return SB_OK;
    }
    const sb_text inside = {written.data + 1, written.size - 2};
    if (is_plain(inside)) {
        *string = inside;
        return SB_OK;
    }
    json_t *value;
    sb_status status =
        sbi_json_parse(&value, written.data, written.size, JSON_DECODE_ANY | JSON_ALLOW_NUL);
    if (status != SB_OK) {
        return status == SB_ERROR_FORMAT ? SB_OK : status;
    }
    scratch->size = 0;
    status = sbi_bytes_append(scratch, json_string_value(value), json_string_length(value));
    json_decref(value);
    *string = (sb_text){scratch->data, scratch->size};
    return status;
}

int32_t sbi_json_index(sb_text written) {
    if (written.size == 0 || written.size > 9 || (written.size > 1 && written.data[0] == '0')) {
        return -1;
    }
    int32_t number = 0;
    for (size_t i = 0; i < written.size; i++) {
        if (written.data[i] < '0' || written.data[i] > '9') {
            return -1;
        }
        number = 10 * number + (written.data[i] - '0');
    }
    return number;
}
