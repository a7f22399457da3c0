/* A command of the program. Each has a file in commands/ and a line in main.c's table. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "samebits/samebits.h"

#define CLI_MAX_OPTIONS 16
#define CLI_MAX_REPEATS 16

typedef struct cli_option {
    const char *name;  /* with its two dashes */
    const char *value; /* what --help calls its value; NULL for a flag */
    const char *help;
    const char *alias; /* a short name such as "-o", or NULL */
    bool repeats;      /* it may be given many times; a command has at most one of these */
} cli_option;

typedef struct cli_call {
    const struct cli_command *command;
    sb_context *context; /* with --threads and --device applied */
    const char *program; /* the name that it was started by */
    bool json;
    bool threads_given;
    char **operands;
    int operand_count;
    /* One for each of the command's own options: NULL if it is absent, and "" for a flag. */
    const char *values[CLI_MAX_OPTIONS];
    const char *repeated[CLI_MAX_REPEATS]; /* instead, for the option that repeats */
    int repeated_count;
    bool differ; /* the command sets this if it found bits that differ */
} cli_call;

typedef struct cli_command {
    const char *name, *usage;
    const char *summary; /* one line */
    const char *details;
    int least_operands, most_operands;
    cli_option options[CLI_MAX_OPTIONS]; /* up to the first without a name */
    /* Prints its results. On failure, main prints sb_last_error(). */
    sb_status (*run)(cli_call *call);
} cli_command;

extern const cli_command cli_verify, cli_matmul, cli_manifest, cli_merge, cli_info, cli_bench;
extern const cli_command cli_generate, cli_run, cli_serve;

/* The file that an operand names: "-" is standard input. */
const char *cli_input_path(const cli_call *call, int operand);

#endif
