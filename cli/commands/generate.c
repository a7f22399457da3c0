#include <errno.h>
#include <float.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/input.h"
#include "json.h"
#include "numbers.h"
#include "samebits/receipt.h"
#include "terminal.h"

enum {
    MAX_NEW_TOKENS,
    TEMPERATURE,
    TOP_K,
    TOP_P,
    SEED,
    STOP,
    IGNORE_END,
    NO_SPECIAL,
    RECEIPT,
    INTERACTIVE
};

enum {
    LONGEST_PROMPT = 16 << 20
};

typedef struct session {
    const cli_call *call;
    sb_llm_options options;
    sb_llm *model;
    sbi_bytes input;
    sb_llm_prompt prompt;
    sb_llm_result *result;
} session;

static sb_status read_options(const cli_call *call, sb_llm_options *options) {
    options->stops = call->repeated;
    options->stop_count = call->repeated_count;
    options->stop_at_end_token = !call->values[IGNORE_END];
    options->add_special_tokens = !call->values[NO_SPECIAL];
    SBI_TRY(cli_read_count(call, MAX_NEW_TOKENS, 1, &options->max_new_tokens));
    SBI_TRY(cli_read_real(call, TEMPERATURE, FLT_MAX, &options->temperature));
    SBI_TRY(cli_read_count(call, TOP_K, 0, &options->top_k));
    SBI_TRY(cli_read_real(call, TOP_P, 1, &options->top_p));
    return cli_read_seed(call, SEED, &options->seed);
}

/* Standard input up to `end`, which is left out, or to EOF. */
static sb_status read_prompt(session *s, int end) {
    s->input.size = 0;
    SBI_TRY(sbi_bytes_reserve(&s->input, 0));
    for (int byte; (byte = getchar()) != EOF && byte != end;) {
        if (s->input.size == LONGEST_PROMPT) {
            return SBI_FAIL(SB_ERROR_VALUE, "the prompt is over the limit of %d bytes",
                            LONGEST_PROMPT);
        }
        SBI_TRY(sbi_bytes_append(&s->input, &(char){(char)byte}, 1));
    }
    const size_t mark = s->input.size >= 3 && memcmp(s->input.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    s->prompt = (sb_llm_prompt){s->input.data + mark, s->input.size - mark};
    return ferror(stdin) ? sbi_fail_system("can't read standard input", errno) : SB_OK;
}

/* The prompt waits for the first token, so that one which is refused prints nothing. */
static bool print_step(void *user, const sb_llm_step *step) {
    const session *s = user;
    if (step->index == 0) {
        cli_print_text(s->prompt.text, s->prompt.text_size);
    }
    cli_print_text(step->text, step->text_size);
    return fflush(stdout) == 0;
}

static void print_json(const session *s) {
    const sb_llm_result *result = s->result;
    cli_json_object(NULL);
    cli_json_string("model", s->call->operands[0]);
    cli_json_text("text", result->text, result->text_size);
    cli_json_text("prompt", result->text, result->prompt_size);
    cli_json_text("continuation", result->text + result->prompt_size,
                  result->text_size - result->prompt_size);
    cli_json_string("output_hash", result->output_hash);
    cli_json_string("finish_reason", sb_llm_finish_name(result->finish));
    cli_json_integers("prompt_tokens", result->prompt_token_count, result->prompt_tokens);
    cli_json_integers("tokens", result->token_count, result->tokens);
    cli_json_floats("logprobs", result->token_count, result->logprobs);
    cli_json_string("receipt", s->call->values[RECEIPT]);
    cli_json_end();
}

static sb_status save_receipt(const session *s, const char *path) {
    sb_receipt *receipt;
    SBI_TRY(sb_receipt_of_generation(&receipt, s->model, s->result));
    const sb_status status = sb_receipt_save(receipt, path);
    sb_receipt_destroy(receipt);
    return status;
}

static sb_status flush(void) {
    return fflush(stdout) == 0 && !ferror(stdout)
               ? SB_OK
               : SBI_FAIL(SB_ERROR_IO, "can't write to standard output");
}

static sb_status reply(session *s) {
    const cli_call *call = s->call;
    sb_llm_result_destroy(s->result);
    s->result = NULL;
    SBI_TRY(sb_llm_generate(call->context, &s->result, s->model, &s->prompt, 1, &s->options,
                            call->json ? NULL : print_step, s));
    fputs(call->json ? "" : "\n", stdout);
    SBI_TRY(flush());
    SBI_TRY(call->values[RECEIPT] ? save_receipt(s, call->values[RECEIPT]) : SB_OK);
    if (call->json) {
        print_json(s);
        return flush();
    }
    if (s->result->finish == SB_LLM_CONTEXT) {
        cli_complain("the text ends there because the model's context is full");
    }
    if (call->values[INTERACTIVE]) {
        printf("hash: %s\n", s->result->output_hash);
    }
    return flush();
}

/* A person may try again after a prompt that is refused. A script must hear of it. */
static sb_status converse(session *s) {
    const bool is_typed = isatty(STDIN_FILENO);
    while (!feof(stdin)) {
        fputs(is_typed ? "> " : "", stderr);
        SBI_TRY(read_prompt(s, '\n'));
        const size_t size = s->prompt.text_size;
        s->prompt.text_size -= size > 0 && s->prompt.text[size - 1] == '\r';
        const sb_status status = s->prompt.text_size > 0 ? reply(s) : SB_OK;
        if (status == SB_ERROR_VALUE && is_typed) {
            cli_complain(sb_last_error());
        } else {
            SBI_TRY(status);
        }
    }
    fputs(is_typed ? "\n" : "", stderr);
    return SB_OK;
}

static sb_status choose_prompt(session *s) {
    const cli_call *call = s->call;
    const char *given = call->operand_count > 1 ? call->operands[1] : NULL;
    if (call->values[INTERACTIVE]) {
        return given || call->values[RECEIPT]
                   ? SBI_FAIL(SB_ERROR_VALUE, "--interactive takes neither PROMPT nor --receipt")
                   : SB_OK;
    }
    if (given && strcmp(given, "-") != 0) {
        s->prompt = (sb_llm_prompt){given, strlen(given)};
        return SB_OK;
    }
    if (!given && isatty(STDIN_FILENO)) {
        return SBI_FAIL(SB_ERROR_VALUE, "give a PROMPT, or - to read one, or --interactive");
    }
    return read_prompt(s, EOF);
}

static sb_status generate(session *s) {
    const cli_call *call = s->call;
    SBI_TRY(read_options(call, &s->options));
    SBI_TRY(cli_check_output("--receipt", call->values[RECEIPT]));
    SBI_TRY(choose_prompt(s));
    cli_progress("loading the model");
    SBI_TRY(sb_llm_load(call->context, &s->model, call->operands[0]));
    cli_progress_end();
    return call->values[INTERACTIVE] ? converse(s) : reply(s);
}

static sb_status run(cli_call *call) {
    session s = {call, SB_LLM_DEFAULTS};
    const sb_status status = generate(&s);
    sb_llm_result_destroy(s.result);
    sb_llm_release(s.model);
    sbi_bytes_free(&s.input);
    return status;
}

const cli_command cli_generate = {
    .name = "generate",
    .usage = "MODEL [PROMPT] [--receipt FILE]",
    .summary = "continue a text with a language model",
    .details = "Prints PROMPT and its continuation, which every machine gives for the same\n"
               "settings. MODEL is a Hugging Face folder, or a name such as openai-community/gpt2\n"
               "that `hf download` has fetched. Without PROMPT, or for -, it reads standard input.",
    .least_operands = 1,
    .most_operands = 2,
    .options =
        {
            [MAX_NEW_TOKENS] = {"--max-new-tokens", "N", "stop after N tokens (default: 50)", "-n"},
            [TEMPERATURE] = {"--temperature", "T", "0 takes the likeliest token (default: 0.8)"},
            [TOP_K] = {"--top-k", "K", "draw from the K likeliest; 0 for all (default: 40)"},
            [TOP_P] = {"--top-p", "P", "then from the fewest with probability P (default: 1)"},
            [SEED] = {"--seed", "N", "choose the draws (default: 0)"},
            [STOP] = {"--stop", "TEXT", "stop before TEXT; may be repeated", .repeats = true},
            [IGNORE_END] = {"--ignore-end-token", NULL, "go on past the model's end token"},
            [NO_SPECIAL] = {"--no-special-tokens", NULL, "add none to the prompt, such as <s>"},
            [RECEIPT] = {"--receipt", "FILE", "write a receipt, for `samebits verify FILE`"},
            [INTERACTIVE] = {"--interactive", NULL, "continue each line typed, and show the hash",
                             "-i"},
        },
    .run = run,
};
