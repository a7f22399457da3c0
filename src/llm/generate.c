/* Running a batch of prompts to their ends. */
#include <inttypes.h>

#include "base/error.h"
#include "llm/options.h"

static sb_status add_prompts(sb_llm_batch *batch, const sb_llm_prompt *prompts, int64_t count,
                             const sb_llm_options *options) {
    sbi_llm_settings checked; /* so that no prompt is blamed for them */
    SBI_TRY(sbi_llm_settings_read(&checked, options));
    for (int64_t i = 0, number; i < count; i++) {
        SBI_REQUIRE(prompts);
        const sb_status status = sb_llm_batch_add(batch, &number, &prompts[i], options);
        if (status != SB_OK) {
            return count == 1 ? status
                              : SBI_FAIL(status, "prompts[%" PRId64 "]: %s", i, sb_last_error());
        }
    }
    return SB_OK;
}

sb_status sb_llm_generate(sb_context *context, sb_llm_result **results, const sb_llm *model,
                          const sb_llm_prompt *prompts, int64_t count,
                          const sb_llm_options *options, sb_llm_callback callback, void *user) {
    if (count < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "count is %" PRId64 ", but can't be negative", count);
    }
    for (int64_t i = 0; i < count; i++) {
        SBI_REQUIRE(results);
        results[i] = NULL;
    }
    sb_llm_batch *batch;
    SBI_TRY(sb_llm_batch_create(context, &batch, model));
    sb_status status = add_prompts(batch, prompts, count, options);
    while (status == SB_OK && sb_llm_batch_pending(batch) > 0) {
        status = sb_llm_batch_step(batch, callback, user);
    }
    for (int64_t i = 0; status == SB_OK && i < count; i++) {
        status = sb_llm_batch_remove(batch, &results[i], i);
    }
    sb_llm_batch_destroy(batch);
    return status;
}
