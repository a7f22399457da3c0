/* Text generation apart from its bits: the sampler's statistics, the text, the ends and the errors.
 */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "llm/replay.h"
#include "llm/sampler.h"
#include "llm/transcript.h"
#include "support/support.h"
#include "verify/decoders.h"

#define OPTIONS(...) (&(const sb_llm_options){sizeof(sb_llm_options), __VA_ARGS__})

static const int64_t text[14] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7};
static const sb_llm_prompt prompt = {NULL, 0, text, 3};

static sb_status choose(sbi_choice *choice, const float *logits, int64_t count) {
    sbi_call call;
    sb_tensor *row;
    OK(sbi_call_begin(&call, NULL));
    OK(sb_tensor_wrap(&row, SB_FLOAT32, SHAPE(1, count), NULL, (void *)logits, NULL, NULL));
    const sb_status status = sbi_llm_choose(&call, row, choice);
    sb_tensor_release(row);
    return status;
}

/* Half the draws vary the seed, and half the position. `kept` has a bit for each candidate. */
static void check_frequencies(double temperature, int64_t top_k, double top_p, unsigned kept) {
    static const float logits[] = {1, 3, -INFINITY, 2, 0.5f, 2, -1};
    note("temperature %g, top_k %d, top_p %g", temperature, (int)top_k, top_p);
    const int draws = rounds(4000);
    double counts[7] = {0}, weights[7], total = 0, chi_square = 0;
    for (int i = 0; i < draws; i++) {
        sbi_choice choice = {OPTIONS(1, temperature, top_k, top_p, i % 2 ? i : 0), i % 2 ? 0 : i,
                             -1};
        OK(choose(&choice, logits, 7));
        CHECK(kept >> choice.token & 1, "token %d was drawn", (int)choice.token);
        counts[choice.token]++;
    }
    for (int i = 0; i < 7; i++) {
        total += weights[i] = kept >> i & 1 ? exp(logits[i] / fmax(temperature, 0.1)) : 0;
    }
    for (int i = 0; i < 7; i++) {
        const double expected = draws * weights[i] / total;
        chi_square += expected > 0 ? pow(counts[i] - expected, 2) / expected : 0;
    }
    CHECK(chi_square < 25, "chi-square is %g", chi_square); /* p = 0.0001 for 5 degrees */
}

/* At temperature 1, tokens 1, 3, 5 and 0 reach probabilities of 0.51, 0.69, 0.88 and 0.95. */
static void check_sampler(void) {
    check_frequencies(1, 0, 1, 0x7b);
    check_frequencies(2.5, 7, 1, 0x7b);
    check_frequencies(0.7, 2, 1, 0x0a); /* the tie goes to the lower token */
    check_frequencies(1, 0, 0.9, 0x2b);
    check_frequencies(1, 3, 0.75, 0x0a); /* top_p counts among the three */
    check_frequencies(1, 0, 0, 0x02);
    check_frequencies(0, 0, 1, 0x02);
    check_frequencies(1e-44, 0, 1, 0x02);
    sbi_choice choice = {OPTIONS(1, 1, 0, 1, .alternative_count = 5), 0, -1};
    OK(choose(&choice, (const float[]){0, 1, 0}, 3));
    CHECK(choice.alternative_count == 3 && choice.alternatives[0] == 1 &&
              choice.alternatives[2] == 2 &&
              fabs(choice.alternative_logprobs[2] + log(2 + exp(1))) < 1e-6,
          "the alternatives are wrong");
    FAILS(choose(&choice, (const float[]){0, NAN}, 2), SB_ERROR_VALUE, "not finite");
    FAILS(choose(&choice, (const float[]){0, INFINITY}, 2), SB_ERROR_VALUE, "not finite");
}

/* Tokens' bytes, and the pieces of text that they settle, each end with '|'. */
static void check_pieces(const char *tokens, const char *expected, const char *stop,
                         const char *other) {
    const char *const stops[] = {stop, other};
    const sb_llm_options *options = OPTIONS(.stops = stops, .stop_count = !!stop + !!other);
    sbi_transcript t = {0};
    OK(sbi_transcript_begin(&t, (sb_text){"ab", 2}));
    char pieces[100] = "";
    for (bool stopped = false; *tokens && !stopped;) {
        const size_t size = strcspn(tokens, "|"), settled = t.settled;
        OK(sbi_transcript_add(&t, (sb_text){tokens, size}, !tokens[size + 1], options, &stopped));
        sprintf(pieces + strlen(pieces), "%.*s|", (int)(t.settled - settled),
                t.text.data + settled);
        tokens += size + 1;
    }
    CHECK(strcmp(pieces, expected) == 0 && strlen(t.text.data) == t.settled, "the pieces are %s",
          pieces);
    sbi_bytes_free(&t.text);
}

static void check_transcript(void) {
    check_pieces("x\xf0\x9f|\x98|\x80y|", "x||\U0001F600y|", NULL, NULL);
    check_pieces("\xe2\x82|x\x80|\xe2|", "|\uFFFDx\uFFFD|\uFFFD|", NULL, NULL);
    check_pieces("\xed\xa0|\xe0\x9f|\xf4\x90|\xc0|",
                 "\uFFFD\uFFFD|\uFFFD\uFFFD|\uFFFD\uFFFD|\uFFFD|", NULL, NULL);
    check_pieces("c|xa|b|cd|e|", "c|x|||", "abc", NULL); /* the prompt's "ab" starts no match */
    check_pieces("aa|a|ab|x|", "|a|a|", "aab", NULL);
    check_pieces("xa|b|", "x|ab|", "abc", NULL);
    check_pieces("xabcd|y|", "x|", "c", "abcd");
    check_pieces("xab|c|d|", "x|ab|", "c", "abcd");
}

static sb_llm *new_model(sb_context *context, int64_t begin, int64_t end) {
    sbi_decoder decoder = sbi_decoders[0];
    decoder.config.begin_token = begin;
    decoder.config.end_token_count = end >= 0;
    decoder.config.end_tokens[0] = end;
    sb_llm *model;
    OK(sbi_decoder_create(context, &model, &decoder));
    return model;
}

static bool take_two(void *user, const sb_llm_step *step) {
    (void)user;
    return step->index < 1;
}

/* Gives the last token. */
static int64_t check_end(const sb_llm *model, sb_llm_prompt start, const sb_llm_options *options,
                         sb_llm_callback callback, const char *finish, int64_t count) {
    sb_llm_result *result;
    OK(sb_llm_generate(NULL, &result, model, &start, 1, options, callback, NULL));
    CHECK(strcmp(sb_llm_finish_name(result->finish), finish) == 0 && result->token_count == count,
          "it ends by %s after %d tokens", sb_llm_finish_name(result->finish),
          (int)result->token_count);
    const int64_t last = result->tokens[count - 1];
    sb_llm_result_destroy(result);
    return last;
}

static void check_ends(const sb_llm *model) {
    const int64_t first = check_end(model, prompt, OPTIONS(1), NULL, "length", 1);
    check_end(model, prompt, OPTIONS(11), NULL, "length", 11);
    check_end(model, prompt, OPTIONS(INT64_MAX), NULL, "context", 11);
    check_end(model, (sb_llm_prompt){NULL, 0, text, 13}, NULL, NULL, "context", 1);
    check_end(model, prompt, NULL, take_two, "unfinished", 2);
    sb_llm *ending = new_model(NULL, 3, first);
    check_end(ending, prompt, OPTIONS(5, .stop_at_end_token = true), NULL, "end_token", 1);
    check_end(ending, prompt, OPTIONS(5), NULL, "length", 5);
    CHECK(check_end(ending, (sb_llm_prompt){0}, OPTIONS(4, 2, 0, 1), NULL, "length", 4) ==
              check_end(model, (sb_llm_prompt){NULL, 0, text, 1}, OPTIONS(4, 2, 0, 1), NULL,
                        "length", 4),
          "an empty prompt is not the begin token");
    sb_llm_result *result;
    int64_t drawn[14];
    const int64_t other = first == 0, forged[14] = {other, first, other};
    OK(sbi_llm_replay(NULL, &result, drawn, ending, &prompt, OPTIONS(20, .stop_at_end_token = true),
                      forged, 14));
    CHECK(result->finish == SB_LLM_END_TOKEN && result->token_count == 2 && drawn[0] == first &&
              result->tokens[0] == other,
          "the replay of forged tokens is wrong");
    sb_llm_result_destroy(result);
    sb_llm_release(ending);
}

static void check_refusal(const sb_llm *model, sb_llm_prompt second, const sb_llm_options *options,
                          const char *words) {
    sb_llm_result *results[2];
    FAILS(sb_llm_generate(NULL, results, model, (sb_llm_prompt[]){prompt, second}, 2, options, NULL,
                          NULL),
          SB_ERROR_VALUE, words);
    CHECK(!results[0] && !results[1], "a failure left a result");
}

static void check_refusals(const sb_llm *model) {
    check_refusal(model, (sb_llm_prompt){0}, NULL, "prompts[1]: the prompt is empty");
    check_refusal(model, (sb_llm_prompt){NULL, 0, text, 14}, NULL, "context is 14");
    check_refusal(model, (sb_llm_prompt){NULL, 0, (int64_t[]){0, 67}, 2}, NULL, "[1] is 67");
    check_refusal(model, (sb_llm_prompt){NULL, 0, NULL, 2}, NULL, "must not be NULL");
    check_refusal(model, (sb_llm_prompt){NULL, 0, text, -1}, NULL, "negative");
    check_refusal(model, prompt, OPTIONS(0), "max_new_tokens is 0");
    check_refusal(model, prompt, OPTIONS(1, NAN), "temperature is");
    check_refusal(model, prompt, OPTIONS(1, 1, -1), "top_k is -1");
    check_refusal(model, prompt, OPTIONS(1, 1, 0, 1.5), "top_p is 1.5");
    check_refusal(model, prompt, OPTIONS(1, .stop_count = 17), "at most 16");
    check_refusal(model, prompt, OPTIONS(1, .stops = (const char *[]){""}, 1), "has 0 bytes");
    check_refusal(model, prompt, OPTIONS(1, .stops = (const char *[]){"\xff"}, 1), "not UTF-8");
    sb_tensor *out = NULL;
    FAILS(sb_llm_logits(NULL, &out, model, text, 15), SB_ERROR_VALUE, "context is 14");
    OK(sb_llm_score(NULL, &out, model, text, 1));
    CHECK(sb_tensor_count(out) == 0, "one token has a score");
    FAILS(sb_llm_logits(NULL, &out, model, text, 2), SB_ERROR_VALUE, "shape (2, 67)");
    sb_tensor_release(out);
    sb_context *context = new_context(1);
    if (sb_isa_name(1) && select_isa(context, !strcmp(info_of(NULL).isa, "portable"))) {
        FAILS(sb_llm_score(context, &out, model, text, 2), SB_ERROR_VALUE, "load it again");
    }
    sb_context_destroy(context);
}

static void check_as_alone(const sb_llm *model, sb_llm_result *result) {
    sb_llm_result *alone;
    OK(sb_llm_generate(NULL, &alone, model,
                       &(sb_llm_prompt){NULL, 0, text, result->prompt_token_count}, 1,
                       result->options, NULL, NULL));
    CHECK(alone->token_count == result->token_count &&
              !memcmp(alone->digests, result->digests, (size_t)alone->token_count * SB_DIGEST_SIZE),
          "a sequence differs from what it is alone");
    sb_llm_result_destroy(alone);
    sb_llm_result_destroy(result);
}

/* More sequences than run at once, with steps that fail on the way. */
static void *run_crowd(void *model) {
    sb_context *context = new_context(2);
    sb_llm_batch *batch;
    OK(sb_llm_batch_create(context, &batch, model));
    for (int64_t i = 0, number; i < 70; i++) {
        OK(sb_llm_batch_add(batch, &number, &(sb_llm_prompt){NULL, 0, text, 12 - i % 4},
                            OPTIONS(2 + i % 2, 1, 0, 1, (uint64_t)i)));
    }
    int failures = 0;
    for (uint64_t room = 1; sb_llm_batch_pending(batch) > 0;) {
        OK(sb_context_set_memory_limit(context, info_of(context).memory_used + room));
        const sb_status status = sb_llm_batch_step(batch, NULL, NULL);
        CHECK(status == SB_OK || status == SB_ERROR_MEMORY, "%s", sb_last_error());
        room = status == SB_OK ? 1 : 8 * room;
        failures += status != SB_OK;
    }
    CHECK(failures > 4 && info_of(context).memory_used == 0, "finished sequences hold memory");
    for (int64_t i = 0; i < 70; i++) {
        sb_llm_result *result;
        OK(sb_llm_batch_remove(batch, &result, i));
        check_as_alone(model, result);
    }
    FAILS(sb_llm_batch_remove(batch, NULL, 3), SB_ERROR_VALUE, "no sequence 3");
    OK(sb_context_set_cancelled(context, true));
    FAILS(sb_llm_batch_step(batch, NULL, NULL), SB_ERROR_CANCELLED, "cancelled");
    sb_llm_batch_destroy(batch);
    sb_context_destroy(context);
    return NULL;
}

int main(void) {
    check_sampler();
    check_transcript();
    sb_llm *model = new_model(NULL, -1, -1);
    check_ends(model);
    check_refusals(model);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, run_crowd, model) == 0, "no thread could start");
    run_crowd(model);
    pthread_join(other, NULL);
    sb_llm_release(model);
    CHECK(info_of(NULL).memory_used == 0, "a tensor was not released");
    return 0;
}
