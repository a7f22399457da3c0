#include "base/error.h"
#include "command.h"
#include "json.h"
#include "terminal.h"

enum {
    OUTPUT,
    FIXED,
    RELU
};

typedef struct tensors {
    sb_tensor *a, *b, *product, *decoded;
} tensors;

static sb_status multiply(const cli_call *call, tensors *t) {
    const sb_fixed_options options = {.size = sizeof options, .relu = call->values[RELU] != NULL};
    const sb_status status = call->values[FIXED]
                                 ? sb_fixed_matmul(call->context, &t->product, t->a, t->b, &options)
                                 : sb_matmul(call->context, &t->product, t->a, t->b);
    return status == SB_OK ? SB_OK
                           : SBI_FAIL(status, "%s (a is %.200s, b is %.200s)", sb_last_error(),
                                      call->operands[0], call->operands[1]);
}

static void print_result(const cli_call *call, const sb_tensor *product, const char *digest) {
    if (!call->json) {
        printf("%s\n", digest);
        return;
    }
    cli_json_object(NULL);
    cli_json_string("digest", digest);
    cli_json_integers("shape", sb_tensor_ndim(product), sb_tensor_shape(product));
    cli_json_bool("fixed", call->values[FIXED] != NULL);
    cli_json_bool("relu", call->values[RELU] != NULL);
    cli_json_string("output", call->values[OUTPUT]);
    cli_json_end();
}

static sb_status compute(const cli_call *call, tensors *t) {
    const char *output = call->values[OUTPUT];
    if (call->values[RELU] && !call->values[FIXED]) {
        return SBI_FAIL(SB_ERROR_VALUE, "--relu needs --fixed");
    }
    SBI_TRY(cli_check_output("-o", output));
    SBI_TRY(sb_load(call->context, &t->a, cli_input_path(call, 0)));
    SBI_TRY(sb_load(call->context, &t->b, cli_input_path(call, 1)));
    SBI_TRY(multiply(call, t));
    char digest[SB_DIGEST_SIZE];
    SBI_TRY(sb_digest(call->context, t->product, digest));
    if (output && call->values[FIXED]) {
        SBI_TRY(sb_fixed_decode(call->context, &t->decoded, t->product));
    }
    if (output) {
        SBI_TRY(sb_save(call->context, t->decoded ? t->decoded : t->product, output));
    }
    print_result(call, t->product, digest);
    return SB_OK;
}

static sb_status run(cli_call *call) {
    tensors t = {0};
    const sb_status status = compute(call, &t);
    sb_tensor_release(t.a);
    sb_tensor_release(t.b);
    sb_tensor_release(t.product);
    sb_tensor_release(t.decoded);
    return status;
}

const cli_command cli_matmul = {
    .name = "matmul",
    .usage = "A B [-o C] [--fixed [--relu]]",
    .summary = "multiply two .npy or CSV files and print the digest",
    .details = "Multiplies A by B in float32, with NumPy's rules for shapes, and prints the\n"
               "SHA-256 digest that every machine gives. A and B are .npy or CSV files; - is\n"
               "standard input.",
    .least_operands = 2,
    .most_operands = 2,
    .options =
        {
            [OUTPUT] = {"--output", "C", "write the float32 result: CSV if C ends in .csv, or .npy",
                        "-o"},
            [FIXED] = {"--fixed", NULL, "multiply in Q16.16 and print the DIS v1.0 hash", NULL},
            [RELU] = {"--relu", NULL, "with --fixed, make negative results 0", NULL},
        },
    .run = run,
};
