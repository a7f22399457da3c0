/* calls FOLDER times the calls of calls.php from C. For each line "ROW COUNT" that it reads, it
 * makes that row's call COUNT times, and prints the seconds for one and the result's digest. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "samebits/llm.h"
#include "samebits/onnx.h"
#include "samebits/samebits.h"

static sb_tensor *square, *rewards, *dones, *state, *ids, *mask, *types;
static sb_onnx_model *policy, *minilm;
static sb_llm *gpt2;

static void check(sb_status status) {
    if (status != SB_OK) {
        fprintf(stderr, "%s\n", sb_last_error());
        exit(1);
    }
}

static void finish(sb_tensor *result, char *digest) {
    check(digest ? sb_digest(NULL, result, digest) : SB_OK);
    sb_tensor_release(result);
}

static void run_matmul(char *digest) {
    sb_tensor *out = NULL;
    check(sb_matmul(NULL, &out, square, square));
    finish(out, digest);
}

static void run_gae(char *digest) {
    sb_tensor *out = NULL;
    check(sb_rl_gae(NULL, &out, rewards, rewards, dones, NULL));
    finish(out, digest);
}

static void run_policy(char *digest) {
    sb_tensor *out;
    check(sb_onnx_run(NULL, &out, policy, &(sb_onnx_feed){"x", state}, 1, NULL));
    finish(out, digest);
}

static void run_minilm(char *digest) {
    const sb_onnx_feed feeds[] = {
        {"input_ids", ids}, {"attention_mask", mask}, {"token_type_ids", types}};
    sb_tensor *out;
    check(sb_onnx_run(NULL, &out, minilm, feeds, 3, NULL));
    finish(out, digest);
}

static void run_gpt2(char *digest) {
    sb_llm_options options = SB_LLM_DEFAULTS;
    options.max_new_tokens = 8;
    sb_llm_result *result;
    check(sb_llm_generate(NULL, &result, gpt2, &(sb_llm_prompt){"The bank", 8}, 1, &options, NULL,
                          NULL));
    if (digest) {
        memcpy(digest, result->output_hash, SB_DIGEST_SIZE);
    }
    sb_llm_result_destroy(result);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void load(void) {
    sb_tensor **const tensors[] = {&square, &rewards, &dones, &state, &ids, &mask, &types};
    static const char *const files[] = {"square.npy", "rewards.npy", "dones.npy", "state.npy",
                                        "ids.npy",    "mask.npy",    "types.npy"};
    check(sb_context_set_threads(NULL, 1));
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        check(sb_load(NULL, tensors[i], files[i]));
    }
    check(sb_onnx_load(NULL, &policy, "policy.onnx", NULL));
    check(sb_onnx_load(NULL, &minilm, "minilm/onnx/model.onnx", NULL));
    check(sb_llm_load(NULL, &gpt2, "./gpt2"));
}

int main(int count, char **words) {
    static void (*const rows[])(char *) = {run_matmul, run_gae, run_policy, run_minilm, run_gpt2};
    if (count != 2 || chdir(words[1]) != 0) {
        return 2;
    }
    load();
    for (char line[64], *rest, digest[SB_DIGEST_SIZE]; fgets(line, sizeof line, stdin);) {
        void (*const run)(char *) = rows[strtoul(line, &rest, 10) % (sizeof rows / sizeof *rows)];
        const long calls = strtol(rest, NULL, 10);
        run(digest);
        const double start = now();
        for (long i = 0; i < calls; i++) {
            run(NULL);
        }
        printf("%.9f %s\n", (now() - start) / (double)calls, digest);
        fflush(stdout);
    }
    return 0;
}
