/* The run of examples/transformer.py: two blocks learn to continue sequences that count modulo 11. */
#include "verify/replay.h"

enum { VOCABULARY = 11, WIDTH = 16, HEADS = 2, BATCH = 4, LENGTH = 8 };

static void start(sbi_run *r) {
    const sb_block_options block = {.size = sizeof block, .hidden = 32, .dropout = 0.1, .causal = true, .rotary = true};
    SBI_DO(r, sb_layer_embedding(r->context, &r->layers[0], &r->generator, VOCABULARY, WIDTH, NULL));
    for (int i = 1; i <= 2; i++) {
        SBI_DO(r, sb_layer_transformer_block(r->context, &r->layers[i], &r->generator, WIDTH, HEADS, &block));
    }
    SBI_DO(r, sb_layer_layer_norm(r->context, &r->layers[3], WIDTH, NULL));
    SBI_DO(r, sb_layer_linear(r->context, &r->layers[4], &r->generator, WIDTH, VOCABULARY, true));
}

static void step(sbi_run *r) {
    const sb_tensor *first = sbi_run_draw(r, BATCH, 1, VOCABULARY);
    const sb_tensor *stride = sbi_run_binary(r, sbi_run_draw(r, BATCH, 1, 2), sb_add, sbi_run_integer(r, 1));
    const sb_tensor *ahead = sbi_run_binary(r, stride, sb_multiply, sbi_run_range(r, LENGTH + 1));
    const sb_tensor *tokens = sbi_run_binary(r, sbi_run_binary(r, first, sb_add, ahead), sb_remainder, sbi_run_integer(r, VOCABULARY));
    SBI_MAKE(r, x, sb_slice, tokens, 1, 0, LENGTH, 1);
    SBI_MAKE(r, targets, sb_slice, tokens, 1, 1, LENGTH + 1, 1);
    for (int layer = 0; layer < 5; layer++) {
        x = sbi_run_layer(r, layer, x, NULL);
    }
    SBI_MAKE(r, loss, sb_cross_entropy, x, targets, NULL);
    sbi_run_descend(r, loss);
}

const sbi_replay sbi_transformer_replay = {"replay_100_transformer", SB_ADAMW, 0.01, start, step,
    "DIGEST",
    "MARKS"};
