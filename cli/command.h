/* A command of the program. Each has a file in commands/ and a line in main.c's table. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "samebits/samebits.h"

#define CLI_MAX_OPTIONS 16

typedef struct cli_option {
    const char *name;  /* with its two dashes */
    const char *value; /* what --help calls its value; NULL for a flag */
    const char *help;
    const char *alias; /* a short name such as "-o", or NULL */
} cli_option;

typedef struct cli_call {
    sb_context *context; /* with --threads and --device applied */
    bool json;
    bool threads_given;
    char **operands;
    int operand_count;
    /* One for each of the command's own options: NULL if it is absent, and "" for a flag. */
    const char *values[CLI_MAX_OPTIONS];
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

/* The file that an operand names: "-" is standard input. */
const char *cli_input_path(const cli_call *call, int operand);

#endif
