/* What an RL scan asks for: its tensors by role, and the options that it takes. */
#ifndef SBI_OPS_RL_REQUEST_H
#define SBI_OPS_RL_REQUEST_H

#include "base/args/scan.h"
#include "samebits/rl.h"

typedef struct sbi_rl_input {
    const char *name;
    const sb_tensor *tensor;
} sbi_rl_input;

/* The roles that a call's options may fill, and the numbers that it uses. */
enum {
    SBI_TAKES_GAMMA = 1,
    SBI_TAKES_LAMBDA = 2,
    SBI_TAKES_BARS = 4,
    SBI_TAKES_TRUNCATEDS = 8,
    SBI_TAKES_BOOTSTRAP = 16,
    SBI_TAKES_NEXT_VALUES = 32,
    SBI_TAKES_SEED = 64,
    SBI_TAKES_NEXT_POLICY = 128
};

typedef struct sbi_rl_request {
    sbi_scan_kind kind;
    unsigned takes;
    sbi_rl_input inputs[SBI_ROLE_RESULT]; /* a role with a name is required */
    sb_tensor **outputs[2];
    int64_t window; /* of n-step returns */
} sbi_rl_request;

/* Checks the request and the options, and runs the scan. */
sb_status sbi_rl_run(sb_context *context, sbi_rl_request *request, const sb_rl_options *options);

#endif
