/* Training replays: runs of 100 steps, with a digest of the weights after each. examples/ has the
 * same runs in Python. A released replay never changes. */
#ifndef SBI_VERIFY_REPLAY_H
#define SBI_VERIFY_REPLAY_H

#include "verify/replays/run.h"

#define SBI_REPLAY_STEPS 100

typedef struct sbi_replay {
    const char *key;
    sb_optimizer_kind optimizer;
    double learning_rate;
    void (*start)(sbi_run *run); /* makes the layers and the data */
    void (*step)(sbi_run *run);
    const char *digest; /* SHA-256 of the steps' digests, as hexadecimal text end to end */
    const char *marks;  /* the first four digits of each of those */
} sbi_replay;

extern const sbi_replay sbi_transformer_replay, sbi_gcn_replay, sbi_ppo_replay;

/* `first_wrong` gets the first step whose mark differs, counted from 1, or 0. */
sb_status sbi_replay_run(sb_context *context, const sbi_replay *replay, char digest[SB_DIGEST_SIZE],
                         int *first_wrong);

#endif
