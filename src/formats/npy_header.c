/* The header of a .npy file: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "formats/npy.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/view.h"
#include "formats/shown.h"

char sbi_npy_kind(sb_dtype dtype) {
    /* NumPy's names start with their letter. */
    if (dtype == SB_BFLOAT16) {
        return 0;
    }
    return sb_dtype_name(dtype)[0];
}

static bool next_is(const char **at, const char *token) {
    *at += strspn(*at, " \t\r\n");
    return strncmp(*at, token, strlen(token)) == 0;
}

static bool take(const char **at, const char *token) {
    const bool found = next_is(at, token);
    *at += found ? strlen(token) : 0;
    return found;
}

static sb_status damaged(const char *at, const char *expected) {
    size_t length = strlen(at);
    while (length > 0 && (at[length - 1] == ' ' || at[length - 1] == '\n')) {
        length--;
    }
    return SBI_FAIL(SB_ERROR_FORMAT, "the .npy header is damaged: expected %s at \"%s\"", expected,
                    sbi_excerpt_of(at, length).text);
}

static sb_status take_string(const char **at, char *string, size_t room) {
    const char *end = next_is(at, "'") || next_is(at, "\"") ? strchr(*at + 1, **at) : NULL;
    if (!end || (size_t)(end - *at) > room) {
        return damaged(*at, "a short string");
    }
    snprintf(string, room, "%.*s", (int)(end - *at) - 1, *at + 1);
    *at = end + 1;
    return SB_OK;
}

static const char *describe_kind(char kind) {
    switch (kind) {
    case 'c': return "complex numbers";
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or times";
    case 'V': return "raw bytes, or a type from outside NumPy";
    default: return "an unknown type";
    }
}

static sb_status take_type(const char **at, sbi_npy_header *header) {
    if (next_is(at, "[")) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the array is structured, but only plain arrays of real numbers are read");
    }
    char text[32] = "";
    SBI_TRY(take_string(at, text, sizeof text));
    const char *code = text[0] && strchr("<>|=", text[0]) ? text + 1 : text;
    header->big_endian = text[0] == '>';
    if (strcmp(code, "f12") == 0 || strcmp(code, "f16") == 0) {
        header->dtype = SB_FLOAT64;
        header->item_size = code[2] == '2' ? 12 : 16;
        return SB_OK;
    }
    for (int number = 0; number < SBI_DTYPES; number++) {
        header->dtype = (sb_dtype)number;
        header->item_size = sb_dtype_size(header->dtype);
        const char ours[] = {sbi_npy_kind(header->dtype), (char)('0' + header->item_size), '\0'};
        if (ours[0] && strcmp(code, ours) == 0) {
            return SB_OK;
        }
    }
    return SBI_FAIL(SB_ERROR_FORMAT, "the array holds %s ('%s'), but only real numbers are read",
                    describe_kind(code[0]), SBI_SHOWN(text));
}

static sb_status take_order(const char **at, sbi_npy_header *header) {
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") ? SB_OK : damaged(*at, "True or False");
}

static sb_status take_size(const char **at, int64_t *size) {
    const char *start = *at;
    for (*size = 0; **at >= '0' && **at <= '9'; ++*at) {
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, **at - '0', size)) {
            return damaged(start, "a size under 2^63");
        }
    }
    if (*at == start) {
        return damaged(start, "a size of 0 or more");
    }
    take(at, "L"); /* Python 2's long */
    return SB_OK;
}

static sb_status take_shape(const char **at, sbi_npy_header *header) {
    if (!take(at, "(")) {
        return damaged(*at, "a shape");
    }
    for (header->ndim = 0; !take(at, ")"); header->ndim++) {
        if (header->ndim == SB_MAX_DIMS) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the array has over %d axes, which is the limit",
                            SB_MAX_DIMS);
        }
        SBI_TRY(take_size(at, &header->shape[header->ndim]));
        if (!take(at, ",") && !next_is(at, ")")) {
            return damaged(*at, "',' or ')'");
        }
    }
    return SB_OK;
}

enum {
    FIELDS = 3
};

static const struct {
    const char *name;
    sb_status (*take)(const char **at, sbi_npy_header *header);
} fields[FIELDS] = {{"descr", take_type}, {"fortran_order", take_order}, {"shape", take_shape}};

static sb_status take_field(const char **at, sbi_npy_header *header, bool seen[FIELDS]) {
    const char *start = *at;
    char name[32] = "";
    SBI_TRY(take_string(at, name, sizeof name));
    for (int i = 0; i < FIELDS; i++) {
        if (!seen[i] && strcmp(name, fields[i].name) == 0) {
            seen[i] = true;
            return take(at, ":") ? fields[i].take(at, header) : damaged(*at, "':'");
        }
    }
    return damaged(start, "one each of descr, fortran_order and shape");
}

sb_status sbi_npy_parse_header(const char *text, sbi_npy_header *header) {
    bool seen[FIELDS] = {false};
    if (!take(&text, "{")) {
        return damaged(text, "'{'");
    }
    while (!take(&text, "}")) {
        SBI_TRY(take_field(&text, header, seen));
        if (!take(&text, ",") && !next_is(&text, "}")) {
            return damaged(text, "',' or '}'");
        }
    }
    for (int i = 0; i < FIELDS; i++) {
        if (!seen[i]) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the .npy header is damaged: it has no '%s'",
                            fields[i].name);
        }
    }
    take(&text, "");
    return *text ? damaged(text, "its end") : SB_OK;
}
