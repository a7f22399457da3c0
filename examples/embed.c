/* Turns sentences into embeddings, with a model such as Xenova/all-MiniLM-L6-v2:
 *
 *     cc embed.c $(pkg-config --cflags --libs samebits) -o embed
 *     ./embed FOLDER SENTENCE...
 *
 * Each line has an embedding's digest, which is the same on every machine and in any batch, its
 * cosine with the first sentence's, and the sentence. The functions here return true if they fail.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <samebits/samebits.h>

/* From the tokens' states, (sentences, tokens, width): the mean of those that are not padding,
 * scaled to length 1. A product with the mask adds them in order, so padding changes no bit. */
static bool pool(sb_tensor **embeddings, const sb_tensor *states, const sb_tensor *mask) {
    const int64_t *shape = sb_tensor_shape(mask);
    const sb_reduce_options last = {sizeof last, (int[]){-1}, 1, .keepdims = true};
    sb_tensor *weights = NULL, *sums = NULL, *counts = NULL, *means = NULL, *lengths = NULL;
    const bool failed =
        sb_reshape(NULL, &weights, mask, 3, (int64_t[]){shape[0], 1, shape[1]}) ||
        sb_matmul(NULL, &sums, weights, states) || sb_sum(NULL, &counts, weights, &last) ||
        sb_divide(NULL, &means, sums, counts) || sb_vector_norm(NULL, &lengths, means, 2, &last) ||
        sb_divide(NULL, &means, means, lengths) ||
        sb_reshape(NULL, embeddings, means, 2, (int64_t[]){shape[0], -1});
    sb_tensor_release(weights);
    sb_tensor_release(sums);
    sb_tensor_release(counts);
    sb_tensor_release(means);
    sb_tensor_release(lengths);
    return failed;
}

static bool embed(sb_tensor **embeddings, const sb_tokenizer *tokenizer, const sb_onnx_model *model,
                  const sb_text *sentences, int count) {
    /* BERT has 512 positions. A longer sentence is an error; `.truncate = true` would cut it. */
    const sb_encode_options limit = {sizeof limit, .max_length = 512};
    sb_encoded_batch batch;
    if (sb_tokenizer_encode_batch(NULL, tokenizer, &batch, sentences, NULL, count, &limit)) {
        return true;
    }
    const sb_onnx_feed feeds[] = {{"input_ids", batch.input_ids},
                                  {"attention_mask", batch.attention_mask},
                                  {"token_type_ids", batch.token_type_ids}};
    const sb_onnx_run_options wanted = {sizeof wanted, (const char *[]){"last_hidden_state"}, 1};
    sb_tensor *states = NULL;
    const bool failed = sb_onnx_run(NULL, &states, model, feeds, 3, &wanted) ||
                        pool(embeddings, states, batch.attention_mask);
    sb_tensor_release(states);
    sb_tensor_release(batch.input_ids);
    sb_tensor_release(batch.attention_mask);
    sb_tensor_release(batch.token_type_ids);
    return failed;
}

static bool print(const sb_tensor *embeddings, int64_t row, const char *sentence) {
    const int64_t width = sb_tensor_shape(embeddings)[1];
    sb_tensor *first = NULL, *own = NULL, *product = NULL;
    char digest[SB_DIGEST_SIZE];
    float cosine;
    const bool failed = sb_tensor_view(&first, embeddings, 1, &width, (int64_t[]){1}, 0) ||
                        sb_tensor_view(&own, embeddings, 1, &width, (int64_t[]){1}, row * width) ||
                        sb_digest(NULL, own, digest) || sb_matmul(NULL, &product, first, own) ||
                        sb_tensor_read(NULL, product, &cosine, sizeof cosine);
    if (!failed) {
        printf("%s %7.4f %s\n", digest, cosine, sentence);
    }
    sb_tensor_release(first);
    sb_tensor_release(own);
    sb_tensor_release(product);
    return failed;
}

int main(int argc, char **argv) {
    char path[4096];
    if (argc < 3 ||
        snprintf(path, sizeof path, "%s/onnx/model.onnx", argv[1]) >= (int)sizeof path) {
        fprintf(stderr, "usage: %s FOLDER SENTENCE...\n", argv[0]);
        return 2;
    }
    const int count = argc - 2;
    sb_text *sentences = calloc((size_t)count, sizeof *sentences);
    if (!sentences) {
        perror(argv[0]);
        return 2;
    }
    for (int i = 0; i < count; i++) {
        sentences[i] = (sb_text){argv[2 + i], strlen(argv[2 + i])};
    }

    sb_tokenizer *tokenizer = NULL;
    sb_onnx_model *model = NULL;
    sb_tensor *embeddings = NULL;
    bool failed = sb_tokenizer_load(&tokenizer, argv[1]) ||
                  sb_onnx_load(NULL, &model, path, NULL) ||
                  embed(&embeddings, tokenizer, model, sentences, count);
    for (int i = 0; !failed && i < count; i++) {
        failed = print(embeddings, i, sentences[i].data);
    }
    if (failed) {
        fprintf(stderr, "%s\n", sb_last_error());
    }
    sb_tensor_release(embeddings);
    sb_onnx_destroy(model);
    sb_tokenizer_release(tokenizer);
    free(sentences);
    return failed ? 2 : 0;
}
