#include "arguments.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

static const cli_option common_options[CLI_MAX_OPTIONS] = {
    [CLI_JSON] = {"--json", NULL, "print the result as JSON", NULL},
    [CLI_THREADS] = {"--threads", "N", "use N threads (default: SAMEBITS_THREADS, or all cores)",
                     NULL},
    [CLI_DEVICE] = {"--device", "NAME", "run on this device (default: SAMEBITS_DEVICE, or cpu)",
                    NULL},
    [CLI_HELP] = {"--help", NULL, "print this help", "-h"},
    [CLI_VERSION] = {"--version", NULL, "print the version", NULL},
};

static bool is_option(const char *word) {
    return word[0] == '-' && word[1] != '\0';
}

/* `attached` is the value in "--name=value" or "-ovalue", or NULL. */
static bool matches(const cli_option *option, const char *word, const char **attached) {
    const size_t length = strlen(option->name);
    if (strncmp(word, option->name, length) == 0 && (!word[length] || word[length] == '=')) {
        *attached = word[length] ? word + length + 1 : NULL;
        return true;
    }
    if (option->alias && strncmp(word, option->alias, 2) == 0) {
        *attached = word[2] ? word + 2 + (word[2] == '=') : NULL;
        return true;
    }
    return false;
}

/* Reads words[0] if it is one of `options`; `taken` is then the number of words used, else 0. */
static sb_status take_option(const cli_option *options, const char **values, char **words,
                             int *taken) {
    *taken = 0;
    for (int i = 0; i < CLI_MAX_OPTIONS && options[i].name; i++) {
        const cli_option *option = &options[i];
        const char *value;
        if (!matches(option, words[0], &value)) {
            continue;
        }
        if (!option->value) {
            values[i] = "";
            *taken = 1;
            return value ? SBI_FAIL(SB_ERROR_VALUE, "%s takes no value", option->name) : SB_OK;
        }
        if (values[i]) {
            return SBI_FAIL(SB_ERROR_VALUE, "%s is given twice", option->name);
        }
        *taken = value ? 1 : 2;
        /* In "-o --json" the value was forgotten, and a file of that name is not wanted. */
        values[i] = value ? value : words[1] && strncmp(words[1], "--", 2) != 0 ? words[1] : "";
        return *values[i] ? SB_OK
                          : SBI_FAIL(SB_ERROR_VALUE, "%s needs a value: %s %s", option->name,
                                     option->name, option->value);
    }
    return SB_OK;
}

static sb_status take_common(const char **common, char **words, int *taken) {
    SBI_TRY(take_option(common_options, common, words, taken));
    return *taken ? SB_OK : SBI_FAIL(SB_ERROR_VALUE, "unknown option '%.100s'", words[0]);
}

/* Moves the value that was just read to the list, if its option repeats. */
static sb_status keep_repeat(cli_call *call) {
    const cli_command *command = call->command;
    for (int i = 0; i < CLI_MAX_OPTIONS; i++) {
        if (command->options[i].repeats && call->values[i]) {
            if (call->repeated_count == CLI_MAX_REPEATS) {
                return SBI_FAIL(SB_ERROR_VALUE, "%s is given more than %d times",
                                command->options[i].name, CLI_MAX_REPEATS);
            }
            call->repeated[call->repeated_count++] = call->values[i];
            call->values[i] = NULL;
        }
    }
    return SB_OK;
}

sb_status cli_parse_leading(char **words, const char *common[CLI_COMMON_OPTIONS], int *taken) {
    int step = 0;
    for (*taken = 0; words[*taken] && is_option(words[*taken]); *taken += step) {
        SBI_TRY(take_common(common, words + *taken, &step));
    }
    return SB_OK;
}

sb_status cli_parse(char **words, const char *common[CLI_COMMON_OPTIONS], cli_call *call) {
    const cli_command *command = call->command;
    call->operands = words;
    bool options_ended = false;
    while (*words) {
        int taken = 1;
        if (options_ended || !is_option(*words)) {
            call->operands[call->operand_count++] = *words;
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
        } else {
            SBI_TRY(take_option(command->options, call->values, words, &taken));
            SBI_TRY(keep_repeat(call));
            if (taken == 0) {
                SBI_TRY(take_common(common, words, &taken));
            }
        }
        words += taken;
    }
    if (common[CLI_HELP] || common[CLI_VERSION]) {
        return SB_OK;
    }
    if (call->operand_count > command->most_operands) {
        return SBI_FAIL(SB_ERROR_VALUE, "unexpected argument '%.100s'",
                        call->operands[command->most_operands]);
    }
    if (call->operand_count < command->least_operands) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s is missing an argument", command->name);
    }
    return SB_OK;
}

static void print_list(const cli_option *options) {
    for (int i = 0; i < CLI_MAX_OPTIONS && options[i].name; i++) {
        const cli_option *option = &options[i];
        char names[64];
        snprintf(names, sizeof names, "%s%s%s %s", option->alias ? option->alias : "",
                 option->alias ? ", " : "    ", option->name, option->value ? option->value : "");
        printf("  %-24s %s\n", names, option->help);
    }
}

void cli_print_options(const cli_command *command) {
    printf("Options:\n");
    if (command) {
        print_list(command->options);
    }
    print_list(common_options);
}

const char *cli_input_path(const cli_call *call, int operand) {
    return strcmp(call->operands[operand], "-") == 0 ? "/dev/stdin" : call->operands[operand];
}
