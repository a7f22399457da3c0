#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[SBI_MESSAGE_SIZE];

const char *sb_last_error(void) {
    return message;
}

void sbi_set_error(const char *format, ...) {
    char text[SBI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}
