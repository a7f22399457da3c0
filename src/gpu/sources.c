#include "gpu/sources.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

enum {
    MOST_SOURCES = 256
};

typedef struct expansion {
    sbi_bytes *text;
    bool included[MOST_SOURCES];
} expansion;

bool sbi_source_is_program(const sbi_source *source) {
    return strcmp(strrchr(source->path, '.'), ".cl") == 0;
}

static sb_status append_place(expansion *e, const char *path, int line) {
    char directive[160];
    return sbi_bytes_append(
        e->text, directive,
        (size_t)snprintf(directive, sizeof directive, "#line %d \"%.100s\"\n", line, path));
}

/* NVRTC has no compound literals, so `(type){` becomes the dialect's `LITERAL(type){`. */
static sb_status append_line(expansion *e, const char *line, size_t size) {
    static const char word[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    size_t done = 0;
    for (size_t at = 0; at < size; at++) {
        const size_t length = line[at] == '(' ? strspn(line + at + 1, word) : 0;
        if (length > 0 && strncmp(line + at + 1 + length, "){", 2) == 0) {
            SBI_TRY(sbi_bytes_append(e->text, line + done, at - done));
            SBI_TRY(sbi_bytes_append(e->text, " LITERAL", strlen(" LITERAL")));
            done = at;
        }
    }
    SBI_TRY(sbi_bytes_append(e->text, line + done, size - done));
    return sbi_bytes_append(e->text, "\n", 1);
}

/* Each file is included once, whatever conditions stand around it. System headers are dropped. */
static sb_status include(expansion *e, const char *path, size_t length) {
    int i = 0;
    while (sbi_sources[i].path &&
           (strncmp(sbi_sources[i].path, path, length) != 0 || sbi_sources[i].path[length])) {
        i++;
    }
    if (!sbi_sources[i].path || i >= MOST_SOURCES) {
        return SBI_FAIL(SB_ERROR_DEVICE, "a kernel includes %.*s, which is not embedded",
                        (int)length, path);
    }
    const char *line = e->included[i] ? "" : (const char *)sbi_sources[i].text;
    e->included[i] = true;
    SBI_TRY(append_place(e, sbi_sources[i].path, 1));
    for (int number = 1; *line; number++) {
        const size_t size = strcspn(line, "\n");
        if (strncmp(line, "#include \"", 10) == 0) {
            SBI_TRY(include(e, line + 10, strcspn(line + 10, "\"")));
            SBI_TRY(append_place(e, sbi_sources[i].path, number + 1));
        } else {
            SBI_TRY(append_line(e, line, strncmp(line, "#include <", 10) == 0 ? 0 : size));
        }
        line += size + (line[size] != '\0');
    }
    return SB_OK;
}

sb_status sbi_source_expand(const sbi_source *program, const sbi_tiles *tiles, sbi_bytes *text) {
    char line[80];
#define DEFINE(name)                                                                               \
    SBI_TRY(sbi_bytes_append(                                                                      \
        text, line, (size_t)snprintf(line, sizeof line, "#define " #name " %d\n", tiles->name)));
    SBI_TILE_SIZES(DEFINE)
    expansion e = {text, {false}};
    static const char dialect[] = "gpu/kernels/dialect.h";
    SBI_TRY(include(&e, dialect, strlen(dialect)));
    SBI_TRY(include(&e, program->path, strlen(program->path)));
    return sbi_bytes_append(text, "", 1);
}
