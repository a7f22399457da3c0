#include "receipt.h"

#include <string.h>

#include "base/error.h"
#include "device.h"
#include "json.h"
#include "terminal.h"

sb_status cli_read_inputs(const cli_call *call, sbi_bytes *inputs) {
    for (int i = 1; i < call->operand_count; i++) {
        char *name = call->operands[i], *sign = strchr(name, '=');
        if (!sign || sign == name || !sign[1]) {
            return SBI_FAIL(SB_ERROR_VALUE, "unexpected argument '%.200s': an input is NAME=FILE",
                            name);
        }
        *sign = '\0';
        const sb_receipt_input input = {.name = name,
                                        .file = strcmp(sign + 1, "-") ? sign + 1 : "/dev/stdin"};
        SBI_TRY(sbi_bytes_append(inputs, &input, sizeof input));
    }
    return SB_OK;
}

static void print_json(const cli_call *call, const sb_receipt *receipt, const sb_verdict *verdict,
                       const sbi_facts *used) {
    cli_json_object(NULL);
    cli_json_bool("ok", !call->differ);
    cli_json_string("file", call->operands[0]);
    cli_json_string("kind", sb_receipt_kind(receipt));
    cli_json_string("difference", call->differ ? sb_difference_name(verdict->difference) : NULL);
    if (verdict->index >= 0) {
        cli_json_integer("index", verdict->index);
    } else {
        cli_json_string("index", NULL);
    }
    cli_json_string("message", verdict->message);
    cli_json_device(used);
    cli_json_end();
}

static sb_status verify(cli_call *call, const sb_receipt *receipt, const char *model,
                        sbi_bytes *inputs) {
    sbi_facts used;
    SBI_TRY(sbi_facts_in_use(call->context, &used));
    SBI_TRY(cli_read_inputs(call, inputs));
    const sb_verify_options options = {.size = sizeof options,
                                       .model_path = model,
                                       .inputs = (const void *)inputs->data,
                                       .input_count = inputs->size / sizeof *options.inputs};
    sb_verdict verdict = {.size = sizeof verdict};
    cli_progress("computing the receipt again");
    SBI_TRY(sb_receipt_verify(call->context, &verdict, receipt, &options));
    cli_progress_end();
    call->differ = verdict.difference != SB_DIFFERENCE_NONE;
    if (call->json) {
        print_json(call, receipt, &verdict, &used);
    } else {
        printf("%s: %s.\n", call->differ ? "FAILED" : "OK", verdict.message);
    }
    return SB_OK;
}

sb_status cli_verify_receipt(cli_call *call, const sb_receipt *receipt, const char *model) {
    sbi_bytes inputs = {0};
    const sb_status status = verify(call, receipt, model, &inputs);
    sbi_bytes_free(&inputs);
    return status;
}
