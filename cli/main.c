/* The samebits program: finds the command, runs it and turns its outcome into an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/pool.h"
#include "json.h"
#include "terminal.h"

enum {
    EXIT_DONE = 0,
    EXIT_DIFFER = 1,
    EXIT_BAD_INPUT = 2
};

static const cli_command *const commands[] = {&cli_verify, &cli_generate, &cli_serve,
                                              &cli_run,    &cli_matmul,   &cli_manifest,
                                              &cli_merge,  &cli_info,     &cli_bench};

static sb_status find_command(const char *name, const cli_command **command) {
    for (size_t i = 0; i < SBI_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            *command = commands[i];
            return SB_OK;
        }
    }
    return SBI_FAIL(SB_ERROR_VALUE, "unknown command '%.100s'", name);
}

static void print_usage(FILE *stream, const cli_command *command) {
    if (command) {
        fprintf(stream, "Usage: samebits %s%s%s\n", command->name, *command->usage ? " " : "",
                command->usage);
        return;
    }
    fprintf(stream, "Usage: samebits COMMAND [ARGUMENT...]\n\nCommands:\n");
    for (size_t i = 0; i < SBI_COUNT(commands); i++) {
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
}

static void print_help(const cli_command *command) {
    print_usage(stdout, command);
    printf("\n%s\n\n", command ? command->details : "'samebits COMMAND --help' says more of each.");
    cli_print_options(command);
    printf("\nExit status: 0 done, or all agree; 1 bits differ; 2 bad input or usage.\n");
}

static void print_version(bool json) {
    if (json) {
        cli_json_object(NULL);
        cli_json_string("version", sb_version());
        cli_json_end();
    } else {
        printf("samebits %s\n", sb_version());
    }
}

static sb_status read_words(char **words, const char **common, cli_call *call) {
    int taken;
    SBI_TRY(cli_parse_leading(words, common, &taken));
    words += taken;
    if (*words && strcmp(*words, "help") == 0) {
        common[CLI_HELP] = *words++;
    }
    if (!*words) {
        return common[CLI_HELP] || common[CLI_VERSION]
                   ? SB_OK
                   : SBI_FAIL(SB_ERROR_VALUE, "no command is given");
    }
    SBI_TRY(find_command(*words, &call->command));
    return cli_parse(words + 1, common, call);
}

static sb_status run(const char **common, cli_call *call) {
    /* An option replaces its variable, even one that could not be honoured. */
    if (common[CLI_THREADS]) {
        unsetenv("SAMEBITS_THREADS");
    }
    if (common[CLI_DEVICE]) {
        unsetenv("SAMEBITS_DEVICE");
    }
    SBI_TRY(sb_context_create(&call->context));
    if (common[CLI_THREADS]) {
        char *end;
        const long threads = strtol(common[CLI_THREADS], &end, 10);
        if (*end || threads < 1 || threads > SBI_MAX_THREADS) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "--threads is '%.100s', but must be a whole number from 1 to %d",
                            common[CLI_THREADS], SBI_MAX_THREADS);
        }
        SBI_TRY(sb_context_set_threads(call->context, (int)threads));
        call->threads_given = true;
    }
    if (common[CLI_DEVICE]) {
        SBI_TRY(sb_context_set_device(call->context, common[CLI_DEVICE]));
    }
    call->json = common[CLI_JSON] != NULL;
    return call->command->run(call);
}

static sb_status flush_results(void) {
    if (fflush(stdout) != 0) {
        return SBI_FAIL(SB_ERROR_IO, "can't write to standard output: %s", strerror(errno));
    }
    return ferror(stdout) ? SBI_FAIL(SB_ERROR_IO, "can't write to standard output") : SB_OK;
}

static void prepare_process(void) {
    /* A write then fails with a message, instead of ending the process. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* If a standard stream is closed, no file of ours may take its number. Writes still fail. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) {
            return;
        }
    }
}

int main(int count, char **words) {
    prepare_process();
    const char *common[CLI_COMMON_OPTIONS] = {NULL};
    cli_call call = {.program = count > 0 ? words[0] : ""};
    sb_status status = read_words(words + (count > 0), common, &call);
    if (status != SB_OK) {
        cli_complain(sb_last_error());
        print_usage(stderr, call.command);
        return EXIT_BAD_INPUT;
    }
    if (common[CLI_VERSION]) {
        print_version(common[CLI_JSON] != NULL);
    } else if (common[CLI_HELP] || !call.command) {
        print_help(call.command);
    } else {
        status = run(common, &call);
        sb_context_destroy(call.context);
    }
    status = status == SB_OK ? flush_results() : status;
    if (status != SB_OK) {
        cli_complain(sb_last_error());
        return EXIT_BAD_INPUT;
    }
    return call.differ ? EXIT_DIFFER : EXIT_DONE;
}
