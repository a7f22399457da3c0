#include "llm/options.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "formats/shown.h"
#include "formats/utf8.h"

static sb_status check_range(const char *name, int64_t value, int64_t least, int64_t most) {
    if (value >= least && value <= most) {
        return SB_OK;
    }
    return SBI_FAIL(SB_ERROR_VALUE, "%s is %" PRId64 ", but must be at %s %" PRId64, name, value,
                    value < least ? "least" : "most", value < least ? least : most);
}

static sb_status check_numbers(const sb_llm_options *o) {
    SBI_TRY(check_range("max_new_tokens", o->max_new_tokens, 1, INT64_MAX));
    SBI_TRY(check_range("top_k", o->top_k, 0, INT64_MAX));
    SBI_TRY(check_range("the number of stop strings", o->stop_count, 0, SB_LLM_MAX_STOPS));
    SBI_TRY(check_range("the number of alternatives", o->alternative_count, 0,
                        SB_LLM_MAX_ALTERNATIVES));
    if (!(o->temperature >= 0 && o->temperature <= FLT_MAX)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "temperature is %g, but must be 0 or more, and finite in float32",
                        o->temperature);
    }
    if (!(o->top_p >= 0 && o->top_p <= 1)) {
        return SBI_FAIL(SB_ERROR_VALUE, "top_p is %g, but must be from 0 to 1", o->top_p);
    }
    return SB_OK;
}

static sb_status copy_stop(char *to, const char *stop) {
    SBI_REQUIRE(stop);
    const size_t size = strlen(stop);
    if (size == 0 || size > SB_LLM_MAX_STOP_SIZE) {
        return SBI_FAIL(SB_ERROR_VALUE, "a stop string has %zu bytes, but must have 1 to %d", size,
                        SB_LLM_MAX_STOP_SIZE);
    }
    if (sbi_utf8_valid_size(stop, size) < size) {
        return SBI_FAIL(SB_ERROR_VALUE, "the stop string \"%s\" is not UTF-8", SBI_SHOWN(stop));
    }
    memcpy(to, stop, size + 1);
    return SB_OK;
}

sb_status sbi_llm_settings_read(sbi_llm_settings *settings, const sb_llm_options *given) {
    sb_llm_options *options = &settings->options;
    *options = (sb_llm_options)SB_LLM_DEFAULTS;
    SBI_TRY(sbi_options_read(options, sizeof *options,
                             SBI_SIZE_THROUGH(sb_llm_options, add_special_tokens), given));
    options->size = sizeof *options;
    SBI_TRY(check_numbers(options));
    for (int64_t i = 0; i < options->stop_count; i++) {
        SBI_REQUIRE(options->stops);
        SBI_TRY(copy_stop(settings->text[i], options->stops[i]));
        settings->stops[i] = settings->text[i];
    }
    options->stops = settings->stops;
    return SB_OK;
}
