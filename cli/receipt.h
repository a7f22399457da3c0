/* What `run` and `verify` share, and verifying a receipt. */
#ifndef CLI_RECEIPT_H
#define CLI_RECEIPT_H

#include "base/bytes.h"
#include "command.h"
#include "samebits/receipt.h"

/* Appends an sb_receipt_input for each NAME=FILE among the operands after the first. */
sb_status cli_read_inputs(const cli_call *call, sbi_bytes *inputs);

/* Prints the verdict. `model` is --model's value, or NULL. */
sb_status cli_verify_receipt(cli_call *call, const sb_receipt *receipt, const char *model);

#endif
