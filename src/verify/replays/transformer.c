/* The run of examples/transformer.py: two blocks learn to count modulo 11. */
#include "verify/replay.h"

enum {
    VOCABULARY = 11,
    WIDTH = 16,
    HEADS = 2,
    BATCH = 4,
    LENGTH = 8
};

static void start(sbi_run *r) {
    const sb_block_options block = {
        .size = sizeof block, .hidden = 32, .dropout = 0.1, .causal = true, .rotary = true};
    SBI_DO(r,
           sb_layer_embedding(r->context, &r->layers[0], &r->generator, VOCABULARY, WIDTH, NULL));
    for (int i = 1; i <= 2; i++) {
        SBI_DO(r, sb_layer_transformer_block(r->context, &r->layers[i], &r->generator, WIDTH, HEADS,
                                             &block));
    }
    SBI_DO(r, sb_layer_layer_norm(r->context, &r->layers[3], WIDTH, NULL));
    SBI_DO(r, sb_layer_linear(r->context, &r->layers[4], &r->generator, WIDTH, VOCABULARY, true));
}

static void step(sbi_run *r) {
    const sb_tensor *first = sbi_run_draw(r, BATCH, 1, VOCABULARY);
    const sb_tensor *stride =
        sbi_run_binary(r, sbi_run_draw(r, BATCH, 1, 2), sb_add, sbi_run_integer(r, 1));
    const sb_tensor *ahead = sbi_run_binary(r, stride, sb_multiply, sbi_run_range(r, LENGTH + 1));
    const sb_tensor *tokens = sbi_run_binary(r, sbi_run_binary(r, first, sb_add, ahead),
                                             sb_remainder, sbi_run_integer(r, VOCABULARY));
    SBI_MAKE(r, x, sb_slice, tokens, 1, 0, LENGTH, 1);
    SBI_MAKE(r, targets, sb_slice, tokens, 1, 1, LENGTH + 1, 1);
    for (int layer = 0; layer < 5; layer++) {
        x = sbi_run_layer(r, layer, x, NULL);
    }
    SBI_MAKE(r, loss, sb_cross_entropy, x, targets, NULL);
    sbi_run_descend(r, loss);
}

const sbi_replay sbi_transformer_replay = {
    "replay_100_transformer",
    SB_ADAMW,
    0.01,
    start,
    step,
    "a5ec449c9a9ee323e155e23bf435f41330e9fadd15b5911fb548f0eebf957374",
    "69ce376d40064efdf4eb0cf7a473bf2bade5f22abff82f20c77619ae548774fbdaa6305cb1cb55e4"
    "f258977172477a37ac1f1cca7c9f7171cbf8b223208061b9ef4235152fdc98a103e312ee1852dd54"
    "14efd281d89b51dd0dfbef90aded7923f93eac3cb9a99ff513c5147e7a225e1e531ebd1890d65100"
    "45b1860adac57e6b6360be569e5f56acece73f4fdf16f547c1334befccb8bbb0ee99cadec782aebf"
    "34cd9051ae3e973a5b09f1c6044e335081d3babf276982b35b802edd7afac4adb1a2c222cf141e34"};
