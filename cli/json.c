#include "json.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formats/utf8.h"

enum {
    MAX_DEPTH = 8
};

static char closers[MAX_DEPTH];
static int depth;
static bool has_members; /* of the innermost object or array */

/* In ASCII, which every reader and terminal takes as it is meant. */
static void print_string(const char *text, size_t size) {
    putchar('"');
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t length = sbi_utf8_next(text + at, size - at, &code);
        at += length > 0 ? length : 1;
        code = length > 0 ? code : 0xfffd;
        if (code == '"' || code == '\\') {
            printf("\\%c", (int)code);
        } else if (code >= ' ' && code <= '~') {
            putchar((int)code);
        } else if (code < 0x10000) {
            printf("\\u%04" PRIx32, code);
        } else {
            printf("\\u%04" PRIx32 "\\u%04" PRIx32, 0xd800 + ((code - 0x10000) >> 10),
                   0xdc00 + (code & 0x3ff));
        }
    }
    putchar('"');
}

static void begin_value(const char *key) {
    if (depth > 0) {
        printf("%s\n%*s", has_members ? "," : "", 2 * depth, "");
    }
    has_members = true;
    if (key) {
        print_string(key, strlen(key));
        fputs(": ", stdout);
    }
}

static void begin_container(const char *key, const char brackets[2]) {
    assert(depth < MAX_DEPTH);
    begin_value(key);
    putchar(brackets[0]);
    closers[depth++] = brackets[1];
    has_members = false;
}

void cli_json_object(const char *key) {
    begin_container(key, "{}");
}

void cli_json_array(const char *key) {
    begin_container(key, "[]");
}

void cli_json_end(void) {
    assert(depth > 0);
    depth--;
    if (has_members) {
        printf("\n%*s", 2 * depth, "");
    }
    printf("%c%s", closers[depth], depth == 0 ? "\n" : "");
    has_members = true;
}

void cli_json_string(const char *key, const char *value) {
    begin_value(key);
    if (value) {
        print_string(value, strlen(value));
    } else {
        fputs("null", stdout);
    }
}

void cli_json_text(const char *key, const char *text, size_t size) {
    begin_value(key);
    print_string(text, size);
}

void cli_json_floats(const char *key, int64_t count, const float *values) {
    begin_value(key);
    putchar('[');
    for (int64_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        if (isfinite(values[i])) {
            printf("%.9g", (double)values[i]);
        } else {
            fputs("null", stdout);
        }
    }
    putchar(']');
}

void cli_json_integer(const char *key, int64_t value) {
    begin_value(key);
    printf("%" PRId64, value);
}

void cli_json_real(const char *key, double value) {
    if (isfinite(value)) {
        begin_value(key);
        printf("%.6g", value);
    } else {
        cli_json_string(key, NULL);
    }
}

void cli_json_bool(const char *key, bool value) {
    begin_value(key);
    fputs(value ? "true" : "false", stdout);
}

void cli_json_integers(const char *key, int64_t count, const int64_t *values) {
    begin_value(key);
    putchar('[');
    for (int64_t i = 0; i < count; i++) {
        printf("%s%" PRId64, i ? ", " : "", values[i]);
    }
    putchar(']');
}
