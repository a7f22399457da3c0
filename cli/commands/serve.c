/* The server is Python, so this becomes an interpreter that runs samebits.server. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "command.h"
#include "formats/paths.h"

#define INSTALL "pip install 'samebits[server]'"

/* The current folder may hold a stranger's files, so it leaves the path before any import. */
static const char script[] =
    "import sys\n"
    "sys.path[:] = [folder for folder in sys.path if folder]\n"
    "try:\n"
    "    from samebits.server.__main__ import main\n"
    "except ImportError as error:\n"
    "    sys.stderr.write(\"samebits: %s can't run the server (%s); install it with: " INSTALL
    "\\n\" % (sys.executable, error))\n"
    "    sys.exit(2)\n"
    "sys.exit(main())\n";

/* Returns if there is no such interpreter. */
static void start_beside(const char *program, char **words) {
    char *own = realpath("/proc/self/exe", NULL), path[SBI_PATH_SIZE];
    own = own || !strchr(program, '/') ? own : realpath(program, NULL);
    if (own) {
        *strrchr(own, '/') = '\0';
        if (sbi_path_join(path, own, "python3") == SB_OK) {
            words[0] = path; /* by which it finds its virtual environment */
            execv(path, words);
            words[0] = "python3";
        }
    }
    free(own);
}

static sb_status pass_settings(const cli_call *call) {
    sb_context_info info = {.size = sizeof info};
    SBI_TRY(sb_context_get_info(call->context, &info));
    char threads[16];
    snprintf(threads, sizeof threads, "%d", info.threads);
    if (setenv("SAMEBITS_THREADS", threads, 1) != 0 || setenv("SAMEBITS_DEVICE", info.device, 1)) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of memory for the environment");
    }
    return SB_OK;
}

static sb_status run(cli_call *call) {
    SBI_TRY(pass_settings(call));
    const char *words[2 * CLI_MAX_OPTIONS + 8] = {"python3", "-c", script};
    int count = 3;
    for (int i = 0; i < CLI_MAX_OPTIONS; i++) {
        if (call->values[i] && strcmp(call->command->options[i].name, "--api-key") == 0) {
            /* Other users can read a process's arguments, but not its environment. */
            if (setenv("SAMEBITS_API_KEY", call->values[i], 1) != 0) {
                return SBI_FAIL(SB_ERROR_MEMORY, "out of memory for the environment");
            }
        } else if (call->values[i]) {
            words[count++] = call->command->options[i].name;
            words[count++] = call->values[i];
        }
    }
    if (call->json) {
        words[count++] = "--json";
    }
    words[count++] = "--";
    words[count] = call->operands[0];
    start_beside(call->program, (char **)words);
    execvp("python3", (char **)words);
    return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                    "the server needs python3, beside this program or on PATH (%s), and: " INSTALL,
                    strerror(errno));
}

const cli_command cli_serve = {
    .name = "serve",
    .usage = "MODEL [--host HOST] [--port N]",
    .summary = "serve a language model over HTTP, with OpenAI's routes",
    .details =
        "Serves /v1/completions, /v1/chat/completions, /generate and the rest, which /docs\n"
        "lists. Concurrent requests share batches, and each gets the text that it would get\n"
        "alone. It needs Python, with: " INSTALL,
    .least_operands = 1,
    .most_operands = 1,
    .options =
        {
            {"--host", "HOST", "listen on this address (default: 127.0.0.1)"},
            {"--port", "N", "0 picks a free one (default: 8000)"},
            {"--api-key", "KEY", "require this key (default: SAMEBITS_API_KEY, or none)"},
            {"--name", "NAME", "what clients call the model (default: MODEL)"},
            {"--batch", "N", "run up to N sequences at once, 1 to 64 (default: 16)"},
            {"--queue", "N", "let N more wait, and then answer 429 (default: 128)"},
            {"--max-tokens", "N", "the most new tokens for a sequence (default: 4096)"},
            {"--max-body", "BYTES", "the largest request (default: 1048576)"},
        },
    .run = run,
};
