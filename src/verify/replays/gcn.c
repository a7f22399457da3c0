/* The run of examples/gcn.py: two layers find the communities of a graph from noisy features. */
#include "verify/replay.h"

enum {
    NODES = 60,
    EDGES = 400,
    CLASSES = 3,
    FEATURES = 8,
    HIDDEN = 16,
    KNOWN = 30
};

enum {
    X,
    EDGE_INDEX,
    LABELS
};

static void start(sbi_run *r) {
    SBI_DO(r, sb_layer_gcn_conv(r->context, &r->layers[0], &r->generator, FEATURES, HIDDEN, NULL));
    SBI_DO(r, sb_layer_gcn_conv(r->context, &r->layers[1], &r->generator, HIDDEN, CLASSES, NULL));

    const sb_tensor *classes = sbi_run_integer(r, CLASSES);
    sbi_run_keep(r, LABELS, sbi_run_binary(r, sbi_run_range(r, NODES), sb_remainder, classes));
    SBI_MAKE(r, centres, sb_random_normal, &r->generator, 2, ((int64_t[]){CLASSES, FEATURES}), 0,
             1);
    SBI_MAKE(r, noise, sb_random_normal, &r->generator, 2, ((int64_t[]){NODES, FEATURES}), 0, 2);
    SBI_MAKE(r, signal, sb_take, centres, r->data[LABELS], 0);
    sbi_run_keep(r, X, sbi_run_binary(r, signal, sb_add, noise));

    const sb_tensor *ends[2] = {sbi_run_draw(r, 1, EDGES, NODES)};
    const sb_tensor *hop =
        sbi_run_binary(r, sbi_run_draw(r, 1, EDGES, NODES / CLASSES), sb_multiply, classes);
    const sb_tensor *strays = sbi_run_unary(r, sb_logical_not, sbi_run_draw(r, 1, EDGES, 8));
    const sb_tensor *reach =
        sbi_run_binary(r, sbi_run_binary(r, ends[0], sb_add, hop), sb_add, strays);
    ends[1] = sbi_run_binary(r, reach, sb_remainder, sbi_run_integer(r, NODES));
    SBI_MAKE(r, edge_index, sb_concat, ends, 2, 0);
    sbi_run_keep(r, EDGE_INDEX, edge_index);
}

static void step(sbi_run *r) {
    const sb_tensor *hidden =
        sbi_run_unary(r, sb_relu, sbi_run_layer(r, 0, r->data[X], r->data[EDGE_INDEX]));
    const sb_tensor *logits = sbi_run_layer(r, 1, hidden, r->data[EDGE_INDEX]);
    SBI_MAKE(r, guesses, sb_slice, logits, 0, 0, KNOWN, 1);
    SBI_MAKE(r, answers, sb_slice, r->data[LABELS], 0, 0, KNOWN, 1);
    SBI_MAKE(r, loss, sb_cross_entropy, guesses, answers, NULL);
    sbi_run_descend(r, loss);
}

const sbi_replay sbi_gcn_replay = {
    "replay_100_gcn",
    SB_SGD,
    0.05,
    start,
    step,
    "ab70eb5d5a5733fb402b7de0602874d48730f97a36d2e775d367fbaa71579312",
    "3b8f2585e5c6857de8bb5cc0c5c0ad55ee170d023d70ecdbf4e457c21c665cf751e2c663dd3bccaa"
    "04fe3399602337f40b3806c8a164b60eedad4d746b5a0b395e384eed9723e34ee2d5c4dbee4c7d37"
    "588fc10182a623d126b98e6c893c046b83a62384918a612f12a8a3264bf351a846b5e1494a2810f6"
    "d1f133b85ac1aa4a31fcefa5c2f0b6621493fc912f5bdc99ca5144f7c8118577c29d433a10da6376"
    "1e5520ed13af9995ae4a6871abb0c00a477882cbad3aa1b935293921cfc8ce59a3068fa7f06b1c54"};
