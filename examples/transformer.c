/* A small transformer learns to continue sequences that count by 1 or by 2, modulo 11. It prints a
 * digest of the weights after each step: the same lines as transformer.py, on every machine.
 *
 *     cc transformer.c $(pkg-config --cflags --libs samebits)
 *     ./a.out [STEPS [CHECKPOINT]]
 *
 * It resumes from the checkpoint if that exists, and saves to it at the end. */
#include <stdio.h>
#include <stdlib.h>

#include <samebits/samebits.h>

enum {
    VOCABULARY = 11,
    WIDTH = 16,
    HEADS = 2,
    BATCH = 4,
    LENGTH = 8,
    LAYERS = 5
};

typedef struct trainer {
    sb_generator generator;
    sb_layer *layers[LAYERS];
    sb_state *parameters;
    sb_optimizer *optimizer;
} trainer;

static void check(sb_status status) {
    if (status != SB_OK) {
        fprintf(stderr, "%s\n", sb_last_error());
        exit(2);
    }
}

static void build(trainer *t) {
    const sb_block_options block = {
        .size = sizeof block, .hidden = 32, .dropout = 0.1, .causal = true, .rotary = true};
    check(sb_layer_embedding(NULL, &t->layers[0], &t->generator, VOCABULARY, WIDTH, NULL));
    check(sb_layer_transformer_block(NULL, &t->layers[1], &t->generator, WIDTH, HEADS, &block));
    check(sb_layer_transformer_block(NULL, &t->layers[2], &t->generator, WIDTH, HEADS, &block));
    check(sb_layer_layer_norm(NULL, &t->layers[3], WIDTH, NULL));
    check(sb_layer_linear(NULL, &t->layers[4], &t->generator, WIDTH, VOCABULARY, true));

    check(sb_state_create(&t->parameters));
    for (int i = 0; i < LAYERS; i++) {
        char prefix[16];
        snprintf(prefix, sizeof prefix, "%d.", i);
        check(sb_layer_parameters(t->layers[i], prefix, t->parameters));
    }
    sb_optimizer_options options = SB_OPTIMIZER_DEFAULTS(SB_ADAMW);
    options.lr = 0.01;
    check(sb_optimizer_create(&t->optimizer, SB_ADAMW, t->parameters, &options));
}

/* A number below `limit` for each sequence. */
static void draw(trainer *t, int64_t numbers[BATCH], int64_t limit) {
    sb_tensor *drawn = NULL;
    check(sb_random_integers(NULL, &drawn, &t->generator, 1, (int64_t[]){BATCH}, 0, limit));
    check(sb_tensor_read(NULL, drawn, numbers, BATCH * sizeof *numbers));
    sb_tensor_release(drawn);
}

/* Tokens, and the token that follows each. */
static void make_batch(trainer *t, sb_tensor **tokens, sb_tensor **targets) {
    int64_t first[BATCH], stride[BATCH], now[BATCH][LENGTH], next[BATCH][LENGTH];
    draw(t, first, VOCABULARY);
    draw(t, stride, 2);
    for (int row = 0; row < BATCH; row++) {
        for (int i = 0; i < LENGTH; i++) {
            now[row][i] = (first[row] + (stride[row] + 1) * i) % VOCABULARY;
            next[row][i] = (now[row][i] + stride[row] + 1) % VOCABULARY;
        }
    }
    check(sb_tensor_create(NULL, tokens, SB_INT64, 2, (int64_t[]){BATCH, LENGTH}, now));
    check(sb_tensor_create(NULL, targets, SB_INT64, 2, (int64_t[]){BATCH, LENGTH}, next));
}

static float step(trainer *t) {
    const sb_forward_options training = {
        .size = sizeof training, .training = true, .generator = &t->generator};
    sb_tensor *x, *targets, *loss = NULL;
    make_batch(t, &x, &targets);
    for (int i = 0; i < LAYERS; i++) {
        sb_tensor *y = NULL;
        check(sb_layer_forward(NULL, &y, t->layers[i], x, &training));
        sb_tensor_release(x); /* the tape keeps what the backward pass needs */
        x = y;
    }
    check(sb_cross_entropy(NULL, &loss, x, targets, NULL));

    sb_optimizer_zero_grad(t->optimizer);
    check(sb_backward(NULL, loss, NULL));
    check(sb_clip_grad_norm(NULL, NULL, t->parameters, 1.0, NULL));
    check(sb_optimizer_step(NULL, t->optimizer));

    float value;
    check(sb_tensor_read(NULL, loss, &value, sizeof value));
    sb_tensor_release(x);
    sb_tensor_release(targets);
    sb_tensor_release(loss);
    return value;
}

int main(int argc, char **argv) {
    const long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    const char *path = argc > 2 ? argv[2] : NULL;
    trainer t = {.generator = {.seed = 1}};
    build(&t);

    sb_checkpoint progress = {.size = sizeof progress,
                              .optimizer = t.optimizer,
                              .generators = &t.generator,
                              .generator_count = 1};
    FILE *existing = path ? fopen(path, "rb") : NULL;
    if (existing) {
        fclose(existing);
        check(sb_checkpoint_load(NULL, t.parameters, path, &progress));
    }
    while (progress.step < steps) {
        const float loss = step(&t);
        char digest[SB_DIGEST_SIZE];
        check(sb_state_digest(NULL, t.parameters, digest));
        printf("step %4ld  loss %8.4f  %s\n", (long)++progress.step, loss, digest);
    }
    if (path) {
        check(sb_checkpoint_save(NULL, t.parameters, path, &progress));
    }

    sb_optimizer_destroy(t.optimizer);
    sb_state_destroy(t.parameters);
    for (int i = 0; i < LAYERS; i++) {
        sb_layer_destroy(t.layers[i]);
    }
    return 0;
}
