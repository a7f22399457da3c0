/* The digests need the logits on the host, so the sampler's small operations run there too, a row
 * to a thread. */
#include "llm/sampler.h"

#include <inttypes.h>

#include "base/fpmode.h"
#include "base/integer.h"
#include "base/pool.h"
#include "cpu/cpu.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "samebits/random.h"
#include "samebits/shape.h"
#include "samebits/softmax.h"
#include "samebits/sort.h"

enum {
    GRAIN = 1 << 13 /* the logits that are worth a thread */
};

typedef struct job {
    sb_context *host; /* the CPU, with one thread */
    const sb_tensor *logits;
    sbi_choice *choices;
} job;

static const float *floats_of(const sb_tensor *tensor) {
    return sb_tensor_data(tensor);
}

static const int64_t *integers_of(const sb_tensor *tensor) {
    return sb_tensor_data(tensor);
}

static sb_status likeliest(sbi_scope *scope, const sb_tensor **values, const int64_t **tokens,
                           const sb_tensor *logits, int64_t count) {
    sb_tensor **best = sbi_scope_slot(scope), **indices = sbi_scope_slot(scope);
    SBI_TRY(sb_topk(scope->context, best, indices, logits, count, 0, true));
    *values = *best;
    *tokens = integers_of(*indices);
    return SB_OK;
}

/* Cuts descending logits after the first at which their probabilities reach top_p. */
static sb_status keep_nucleus(sbi_scope *scope, const sb_tensor **scaled, float top_p) {
    SBI_LET(scope, probabilities, sb_softmax, *scaled, 0);
    SBI_LET(scope, totals, sb_cumsum, probabilities, 0);
    const float *total = floats_of(totals);
    int64_t count = 1;
    for (const int64_t all = sb_tensor_count(totals); count < all && total[count - 1] < top_p;) {
        count++;
    }
    SBI_LET(scope, nucleus, sb_slice, *scaled, 0, 0, count, 1);
    *scaled = nucleus;
    return SB_OK;
}

static sb_status draw(sbi_scope *scope, sbi_choice *choice, const sb_tensor *logits) {
    const sb_llm_options *options = choice->options;
    const float temperature = (float)options->temperature, top_p = (float)options->top_p;
    const int64_t all = sb_tensor_count(logits);
    const int64_t count = temperature == 0      ? 1
                          : options->top_k == 0 ? all
                                                : sbi_min(options->top_k, all);
    const int64_t *tokens = NULL; /* the candidates, unless they are all, in order */
    if (count < all || top_p < 1) {
        SBI_TRY(likeliest(scope, &logits, &tokens, logits, count));
    }
    int64_t winner = 0;
    if (count > 1) {
        SBI_LET(scope, top, sb_max, logits, NULL);
        SBI_LET(scope, divisor, sb_scalar, temperature);
        SBI_LET(scope, shifted, sb_subtract, logits, top);
        SBI_TRY(sb_divide(scope->context, shifted_slot, shifted, divisor));
        const sb_tensor *scaled = shifted;
        SBI_TRY(top_p < 1 ? keep_nucleus(scope, &scaled, top_p) : SB_OK);
        sb_generator generator = {options->seed, (uint64_t)choice->position};
        SBI_LET(scope, index, sb_random_categorical, &generator, scaled);
        winner = *integers_of(index);
    }
    choice->drawn = tokens ? tokens[winner] : winner;
    return SB_OK;
}

static sb_status list_alternatives(sbi_scope *scope, sbi_choice *choice, const sb_tensor *logits,
                                   const float *logprobs) {
    const sb_tensor *values;
    const int64_t *tokens;
    choice->alternative_count =
        sbi_min(choice->options->alternative_count, sb_tensor_count(logits));
    if (choice->alternative_count == 0) {
        return SB_OK;
    }
    SBI_TRY(likeliest(scope, &values, &tokens, logits, choice->alternative_count));
    for (int64_t i = 0; i < choice->alternative_count; i++) {
        choice->alternatives[i] = tokens[i];
        choice->alternative_logprobs[i] = logprobs[tokens[i]];
    }
    return SB_OK;
}

static sb_status choose(sbi_scope *scope, sbi_choice *choice, const sb_tensor *logits) {
    SBI_LET(scope, normalized, sb_log_softmax, logits, 0);
    const float *logprobs = floats_of(normalized);
    if (choice->options) {
        if (__builtin_isnan(logprobs[0])) {
            choice->is_undrawable = true;
            return SBI_FAIL(SB_ERROR_VALUE,
                            "the logits for position %" PRId64 " are not finite, so no token can "
                            "be drawn: the model's weights may be damaged",
                            choice->position);
        }
        SBI_TRY(draw(scope, choice, logits));
        SBI_TRY(list_alternatives(scope, choice, logits, logprobs));
    }
    choice->token = choice->token < 0 ? choice->drawn : choice->token;
    choice->logprob = logprobs[choice->token];
    return SB_OK;
}

static sb_status run_half(sbi_scope *scope, const job *j, int64_t row, bool is_digest) {
    sbi_choice *choice = &j->choices[row];
    SBI_LET(scope, logits, sb_select, j->logits, 0, row);
    if (is_digest) {
        return choice->options ? sb_digest(scope->context, logits, choice->digest) : SB_OK;
    }
    return choose(scope, choice, logits);
}

/* A row's digest takes as long as the rest, so it is a task of its own. */
static sb_status run_task(const void *argument, int64_t index) {
    const job *j = argument;
    sbi_scope scope = {.context = j->host};
    return sbi_scope_end(&scope, run_half(&scope, j, index / 2, index % 2 == 0));
}

static sb_status run(sbi_scope *scope, int threads, const sb_tensor *logits, sbi_choice *choices) {
    SBI_LET(scope, here, sb_to_device, logits);
    const job j = {scope->context, here, choices};
    threads = (int)sbi_min(threads, sbi_ceil_div(sb_tensor_count(here), GRAIN));
    const sbi_fpmode caller = sbi_fpmode_enter();
    const sb_status status = sbi_parallel_for(threads, 2 * here->view.shape[0], run_task, &j);
    sbi_fpmode_leave(caller);
    return status;
}

sb_status sbi_llm_choose(const sbi_call *call, const sb_tensor *logits, sbi_choice *choices) {
    if (!logits->device->is_host) {
        SBI_TRY(sb_synchronize(call->context)); /* the host's context knows nothing of its stream */
    }
    sbi_scope scope = {0};
    SBI_TRY(sbi_context_for(&scope.context, sbi_cpu_device()));
    sb_context *host = scope.context;
    host->threads = 1;
    host->isa = call->exec.isa;
    const sbi_place before = sbi_place_set((sbi_place){NULL});
    const sb_status status =
        sbi_scope_end(&scope, run(&scope, call->exec.threads, logits, choices));
    sbi_place_set(before);
    sb_context_destroy(host);
    return status;
}
