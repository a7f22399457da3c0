/* Reading a command's options and operands, and describing them. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "command.h"

/* The options that every command takes. */
enum {
    CLI_JSON,
    CLI_THREADS,
    CLI_DEVICE,
    CLI_HELP,
    CLI_VERSION,
    CLI_COMMON_OPTIONS
};

/* Reads the options that come before the command's name, and counts the words that they take. */
sb_status cli_parse_leading(char **words, const char *common[CLI_COMMON_OPTIONS], int *taken);

/* Reads the words after the name of the call's command, up to a NULL, and moves the operands to
 * their front. */
sb_status cli_parse(char **words, const char *common[CLI_COMMON_OPTIONS], cli_call *call);

/* Lists a command's options, then the common ones. The command may be NULL. */
void cli_print_options(const cli_command *command);

#endif
