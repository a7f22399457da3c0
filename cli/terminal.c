#include "terminal.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/shown.h"

enum {
    PROGRESS_WIDTH = 79 /* a line that wraps can't be written over */
};

static int progress_length;

void cli_show(FILE *stream, const char *text) {
    const size_t size = strlen(text);
    for (size_t at = 0; at < size;) {
        char shown[8];
        at += sbi_show_character(text + at, size - at, shown);
        fputs(shown, stream);
    }
}

void cli_print_text(const char *text, size_t size) {
    if (!isatty(STDOUT_FILENO)) {
        fwrite(size ? text : "", 1, size, stdout);
        return;
    }
    for (size_t at = 0; at < size;) {
        char shown[8] = {text[at]};
        at +=
            *shown == '\n' || *shown == '\t' ? 1 : sbi_show_character(text + at, size - at, shown);
        fputs(shown, stdout);
    }
}

void cli_complain(const char *message) {
    cli_progress_end();
    fputs("samebits: ", stderr);
    cli_show(stderr, message);
    fputc('\n', stderr);
}

void cli_progress(const char *format, ...) {
    if (!isatty(STDERR_FILENO)) {
        return;
    }
    char line[PROGRESS_WIDTH + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r%-*s", progress_length, line);
    progress_length = (int)strlen(line);
}

void cli_progress_end(void) {
    if (progress_length > 0) {
        fprintf(stderr, "\r%*s\r", progress_length, "");
        progress_length = 0;
    }
}

const char *cli_plural(size_t count) {
    return count == 1 ? "" : "s";
}

sb_status cli_check_output(const char *option, const char *path) {
    struct stat file, out;
    const bool same = path && stat(path, &file) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
                      file.st_dev == out.st_dev && file.st_ino == out.st_ino;
    if ((same && !S_ISCHR(file.st_mode)) || (path && strcmp(path, "-") == 0)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s %.400s is standard output, where the results go; name a file", option,
                        path);
    }
    return SB_OK;
}
