/* Random decoders give the oracle's logits and tokens: in a full pass, in any split, among any
 * batch mates, and on every path. */
#include <stdlib.h>
#include <string.h>

#include "base/sha256.h"
#include "llm/forward.h"
#include "llm/replay.h"
#include "support/decoders.h"

enum {
    REQUESTS = 6,
    LONGEST = 700
};

typedef struct trial {
    sbi_random *random;
    sbi_decoder decoder;
    int64_t text[LONGEST];
    sbi_decoder_request requests[REQUESTS];
    expected_text expected[REQUESTS];
    sb_context *context;
    sb_llm *model;
} trial;

static bool committed_digest_is_right(const sbi_decoder *decoder) {
    oracle_decoder *model = new_oracle_decoder(decoder);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (int i = 0; i < SBI_DECODER_REQUESTS; i++) {
        expected_text e = expect_text(model, &sbi_decoder_requests[i]);
        const size_t count = (size_t)(e.count - e.prompt_count);
        for (size_t j = 0; j < count; j++) {
            sbi_sha256_update(&hash, e.digests[j], SB_DIGEST_SIZE - 1);
        }
        sbi_sha256_update(&hash, e.tokens + e.prompt_count, count * sizeof(int64_t));
        sbi_sha256_update(&hash, e.logprobs, count * sizeof(float));
        free_expected_text(&e);
    }
    free_oracle_decoder(model);
    char digest[SB_DIGEST_SIZE];
    sbi_sha256_finish(&hash, digest);
    if (strcmp(digest, decoder->digest) != 0) {
        printf("%s %s\n", decoder->key, digest);
    }
    return strcmp(digest, decoder->digest) == 0;
}

static bool coin(sbi_random *random) {
    return random_below(random, 2);
}

static sbi_llm_config random_config(sbi_random *r, bool is_long) {
    static const sbi_map_op activations[] = {SBI_MAP_gelu, SBI_MAP_gelu_tanh, SBI_MAP_relu,
                                             SBI_MAP_silu};
    const int64_t room = is_long ? 6 : 40;
    sbi_llm_config c = {"random", .eps = 1e-5f, .rope = {0, 300, 4, 1, 4, 24}, .begin_token = -1};
    c.vocabulary = 2 + random_below(r, 2 * room);
    c.context = is_long ? LONGEST : 12 + random_below(r, 30);
    c.layers = 1 + random_below(r, is_long ? 2 : 3);
    c.width = 2 + random_below(r, room);
    c.inner = 1 + random_below(r, room);
    c.key_heads = 1 + random_below(r, is_long ? 1 : 3);
    c.heads = c.key_heads * (1 + random_below(r, is_long ? 2 : 3));
    c.head_dim = 2 + 2 * random_below(r, room / 3);
    c.window = random_below(r, 3) ? 0 : 1 + random_below(r, c.context);
    c.rope.kind = (sbi_rope_kind)random_below(r, 4);
    c.activation = activations[random_below(r, 4)];
    bool *const flags[] = {&c.rms_norm,    &c.gated,    &c.tied,     &c.qkv_bias,
                           &c.output_bias, &c.mlp_bias, &c.unscaled, &c.scale_by_layer};
    for (size_t i = 0; i < SBI_COUNT(flags); i++) {
        *flags[i] = coin(r);
    }
    return c;
}

/* A long trial's first prompt takes two passes, and its second sequence outgrows its cache. */
static sbi_decoder_request random_request(trial *t, int index, bool is_long) {
    sbi_random *r = t->random;
    sbi_decoder_request request = {{NULL, 0, t->text + index, 1 + random_below(r, 11)},
                                   SB_LLM_DEFAULTS};
    sb_llm_options *o = &request.options;
    o->max_new_tokens = is_long && index == 1 ? 140 : 1 + random_below(r, 9);
    o->temperature = (double)random_below(r, 5) * 0.45;
    o->top_k = coin(r) ? 0 : random_below(r, t->decoder.config.vocabulary + 2);
    o->top_p = coin(r) ? 1 : (double)random_below(r, 10) / 10;
    o->seed = sbi_random_bits(r);
    request.prompt.token_count += is_long && index == 0 ? SBI_LLM_CHUNK - 1 + 70 * coin(r) : 0;
    return request;
}

static void check_full_pass(const trial *t, const expected_text *e) {
    sb_tensor *logits = NULL, *scores = NULL;
    OK(sb_llm_logits(t->context, &logits, t->model, e->tokens, e->count - 1));
    OK(sb_llm_score(t->context, &scores, t->model, e->tokens, e->count));
    const size_t bytes = (size_t)e->logits.count * sizeof(float);
    float *got = oracle_allocate(e->logits.count, sizeof(float));
    OK(sb_tensor_read(t->context, logits, got, bytes));
    CHECK(memcmp(got, e->logits.data, bytes) == 0, "a full pass's logits differ");
    OK(sb_tensor_read(t->context, scores, got, (size_t)(e->count - 1) * sizeof(float)));
    CHECK(memcmp(got + e->prompt_count - 1, e->logprobs,
                 (size_t)(e->count - e->prompt_count) * sizeof(float)) == 0,
          "the scores are not the sampled log-probabilities");
    free(got);
    sb_tensor_release(scores);
    sb_tensor_release(logits);
}

static void check_span(const trial *t, const expected_text *e, sbi_span span) {
    const int64_t width = t->decoder.config.vocabulary;
    sbi_call call;
    sb_tensor *hidden, *logits = NULL;
    OK(sbi_llm_call_begin(&call, t->context, t->model));
    OK(sbi_llm_forward(&call, &hidden, t->model, &span, 1));
    CHECK((hidden != NULL) == (span.wanted > 0), "the rows are not those that were wanted");
    if (hidden) {
        const size_t bytes = (size_t)(span.wanted * width) * sizeof(float);
        const float *rows =
            (float *)e->logits.data + (span.start + span.count - span.wanted) * width;
        float *got = oracle_allocate(span.wanted * width, sizeof(float));
        OK(sbi_llm_head(t->context, &logits, t->model, hidden));
        OK(sb_tensor_read(t->context, logits, got, bytes));
        CHECK(memcmp(got, rows, bytes) == 0, "the logits differ from row %d", (int)span.start);
        free(got);
    }
    sb_tensor_release(logits);
    sb_tensor_release(hidden);
}

static void check_split(const trial *t, const expected_text *e) {
    sbi_kv cache = {0, e->count - 1};
    for (int64_t start = 0, count; start < cache.most; start += count) {
        count = sbi_min(1 + random_below(t->random, cache.most / 3 + 1), cache.most - start);
        check_span(t, e,
                   (sbi_span){&cache, e->tokens + start, start, count,
                              random_below(t->random, count + 1)});
    }
    sbi_kv_free(&cache);
}

static void check_replay(const trial *t, int index) {
    const expected_text *e = &t->expected[index];
    const int64_t count = e->count - e->prompt_count, *tokens = e->tokens + e->prompt_count;
    int64_t drawn[LONGEST];
    sb_llm_result *result;
    OK(sbi_llm_replay(t->context, &result, drawn, t->model, &t->requests[index].prompt,
                      &t->requests[index].options, tokens, count));
    check_text(result, e, count);
    CHECK(memcmp(drawn, tokens, (size_t)count * sizeof *drawn) == 0,
          "the replay draws other tokens");
    sb_llm_result_destroy(result);
}

static bool count_step(void *counts, const sb_llm_step *step) {
    CHECK(((int64_t *)counts)[step->sequence]++ == step->index, "a step is out of order");
    return true;
}

/* Requests join at random steps, and the last is taken out as soon as it has a token. */
static void check_batch(const trial *t) {
    sb_llm_batch *batch;
    sb_llm_result *results[REQUESTS] = {NULL};
    int64_t added = 0, number, counts[REQUESTS] = {0};
    OK(sb_llm_batch_create(t->context, &batch, t->model));
    while (added < REQUESTS || sb_llm_batch_pending(batch) > 0) {
        for (; added < REQUESTS && coin(t->random); added++) {
            OK(sb_llm_batch_add(batch, &number, &t->requests[added].prompt,
                                &t->requests[added].options));
        }
        OK(sb_llm_batch_step(batch, count_step, counts));
        if (counts[REQUESTS - 1] == 1 && !results[REQUESTS - 1]) {
            OK(sb_llm_batch_remove(batch, &results[REQUESTS - 1], REQUESTS - 1));
        }
    }
    for (int i = 0; i < REQUESTS; i++) {
        const expected_text *e = &t->expected[i];
        OK(results[i] ? SB_OK : sb_llm_batch_remove(batch, &results[i], i));
        check_text(results[i], e, i == REQUESTS - 1 ? 1 : e->count - e->prompt_count);
        sb_llm_result_destroy(results[i]);
    }
    sb_llm_batch_destroy(batch);
}

static void run_trial(sb_context *context, sbi_random *random, int round) {
    static const sb_dtype types[] = {SB_FLOAT32, SB_BFLOAT16, SB_FLOAT16};
    const bool is_long = round % 12 == 1;
    trial t = {random,
               {"random", (uint32_t)round, types[round % 3], random_config(random, is_long)}};
    t.context = context;
    for (int i = 0; i < LONGEST; i++) {
        t.text[i] = random_below(random, t.decoder.config.vocabulary);
    }
    oracle_decoder *reference = new_oracle_decoder(&t.decoder);
    for (int i = 0; i < REQUESTS; i++) {
        t.requests[i] = random_request(&t, i, is_long);
        t.expected[i] = expect_text(reference, &t.requests[i]);
    }
    note("round %d", round);
    for (int path = 0; select_path(context, path); path++) {
        if (is_affordable(context, is_long || is_brief(), 0)) {
            OK(sbi_decoder_create(context, &t.model, &t.decoder));
            check_full_pass(&t, &t.expected[0]);
            check_split(&t, &t.expected[0]);
            check_replay(&t, is_long);
            check_batch(&t);
            sb_llm_release(t.model);
        }
    }
    for (int i = 0; i < REQUESTS; i++) {
        free_expected_text(&t.expected[i]);
    }
    free_oracle_decoder(reference);
}

int main(void) {
    int wrong = 0;
    for (int i = 0; i < SBI_DECODERS; i++) {
        wrong += !committed_digest_is_right(&sbi_decoders[i]);
    }
    CHECK(wrong == 0, "the oracle gives the digests above, not the committed ones");
    sb_context *context = new_context(1);
    sbi_random random = sbi_random_seeded(6);
    for (int round = 0; round < (test_device() ? 3 : rounds(24)); round++) {
        run_trial(context, &random, round);
    }
    CHECK(info_of(context).memory_used == 0, "a tensor was not released");
    sb_context_destroy(context);
    return 0;
}
