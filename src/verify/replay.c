#include "verify/replay.h"

#include <string.h>

#include "base/sha256.h"
#include "tensor/tape.h"

static void prepare_optimizer(sbi_run *run, const sbi_replay *replay) {
    SBI_DO(run, sb_state_create(&run->parameters));
    for (int i = 0; i < SBI_RUN_LAYERS && run->layers[i]; i++) {
        const char prefix[] = {(char)('0' + i), '.', '\0'};
        SBI_DO(run, sb_layer_parameters(run->layers[i], prefix, run->parameters));
    }
    sb_optimizer_options options = SB_OPTIMIZER_DEFAULTS(replay->optimizer);
    options.lr = replay->learning_rate;
    options.momentum = replay->optimizer == SB_SGD ? 0.9 : 0;
    SBI_DO(run, sb_optimizer_create(&run->optimizer, replay->optimizer, run->parameters, &options));
}

sb_status sbi_replay_run(sb_context *context, const sbi_replay *replay, char digest[SB_DIGEST_SIZE],
                         int *first_wrong) {
    const sbi_tape_mode before = sbi_tape_set_mode(SBI_TAPE_ON);
    sbi_run run = {.context = context, .generator = {.seed = 1}};
    replay->start(&run);
    prepare_optimizer(&run, replay);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    *first_wrong = 0;
    for (int step = 0; step < SBI_REPLAY_STEPS && run.status == SB_OK; step++) {
        char weights[SB_DIGEST_SIZE] = "";
        replay->step(&run);
        sbi_run_end_step(&run);
        SBI_DO(&run, sb_state_digest(context, run.parameters, weights));
        sbi_sha256_update(&hash, weights, SB_DIGEST_SIZE - 1);
        if (*first_wrong == 0 && strncmp(weights, replay->marks + 4 * step, 4) != 0) {
            *first_wrong = step + 1;
        }
    }
    sbi_sha256_finish(&hash, digest);
    sbi_run_end(&run);
    sbi_tape_set_mode(before);
    return run.status;
}
