/* Text for people. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdio.h>

#include "samebits/status.h"

/* Writes text that came from outside, with escapes for what a terminal would act on. */
void cli_show(FILE *stream, const char *text);

/* Writes a model's text to stdout: to a terminal as cli_show does, but with its lines and tabs, and
 * to anything else as it is. */
void cli_print_text(const char *text, size_t size);

/* One line on stderr. */
void cli_complain(const char *message);

/* Replaces the line of progress on stderr, if that is a terminal. */
void cli_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void cli_progress_end(void);

/* "s" unless the count is 1. */
const char *cli_plural(size_t count);

/* Refuses an option's file that is standard output, where it would be mixed with the results. */
sb_status cli_check_output(const char *option, const char *path);

#endif
