/* Setting a text receipt against the replay of its tokens. Each check gives false, with the verdict
 * set, at the first difference. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/fpmode.h"
#include "verify/receipts/receipt.h"

static sbi_excerpt show(const json_t *part, const char *key) {
    return sbi_json_show(json_object_get(part, key));
}

static json_t *item(const json_t *part, const char *key, size_t index) {
    return json_array_get(json_object_get(part, key), index);
}

static bool same(const json_t *claimed, const json_t *found, const char *key) {
    return json_equal(json_object_get(claimed, key), json_object_get(found, key));
}

static bool check_text(sb_verdict *verdict, sb_difference difference, const char *what,
                       const json_t *claimed, const json_t *found) {
    if (same(claimed, found, "text")) {
        return true;
    }
    sb_text theirs = {0}, ours = {0};
    sbi_json_text(claimed, "text", SBI_JSON_REQUIRED, &theirs);
    sbi_json_text(found, "text", SBI_JSON_REQUIRED, &ours);
    size_t at = 0;
    while (at < theirs.size && at < ours.size && theirs.data[at] == ours.data[at]) {
        at++;
    }
    while (at > 0 && at < ours.size && (ours.data[at] & 0xc0) == 0x80) {
        at--;
    }
    sbi_verdict_set(verdict, difference, -1,
                    "the %s differs from byte %zu on: the receipt has \"%s\", but its tokens spell "
                    "\"%s\"",
                    what, at, sbi_excerpt_of(theirs.data + at, theirs.size - at).text,
                    sbi_excerpt_of(ours.data + at, ours.size - at).text);
    return false;
}

static bool check_prompt(sb_verdict *verdict, const json_t *claimed, const json_t *found) {
    const int64_t at = sbi_verdict_first_change(json_object_get(claimed, "tokens"),
                                                json_object_get(found, "tokens"));
    if (at >= 0) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_INPUT, at,
                        "the prompt's text and tokens differ: token %" PRId64 " is %s in the "
                        "receipt, but %s from the text",
                        at, sbi_json_show(item(claimed, "tokens", (size_t)at)).text,
                        sbi_json_show(item(found, "tokens", (size_t)at)).text);
        return false;
    }
    return check_text(verdict, SB_DIFFERENCE_INPUT, "prompt's text", claimed, found);
}

/* A program that saved the receipt again may have written other digits for the same float32. */
static bool same_float(const json_t *claimed, const json_t *found) {
    if (!json_is_number(claimed) || !json_is_number(found)) {
        return json_equal(claimed, found);
    }
    const sbi_fpmode caller = sbi_fpmode_enter();
    const volatile bool equal =
        (float)json_number_value(claimed) == (float)json_number_value(found);
    sbi_fpmode_leave(caller);
    return equal;
}

static bool check_step(sb_verdict *verdict, const json_t *claimed, const json_t *found, size_t step,
                       int64_t drawn) {
    const json_t *theirs = item(claimed, "logits_digests", step);
    const json_t *ours = item(found, "logits_digests", step);
    if (!json_equal(theirs, ours)) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_LOGITS, (int64_t)step,
                        "the logits differ at token %zu: the receipt has %s, but they are %s", step,
                        json_string_value(theirs), json_string_value(ours));
        return false;
    }
    const int64_t token = json_integer_value(item(claimed, "tokens", step));
    if (token != drawn) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_TOKEN, (int64_t)step,
                        "token %zu diverges: the receipt has %" PRId64 ", but with its settings "
                        "the sampler draws %" PRId64,
                        step, token, drawn);
        return false;
    }
    theirs = item(claimed, "logprobs", step);
    ours = item(found, "logprobs", step);
    if (!same_float(theirs, ours)) {
        sbi_verdict_set(
            verdict, SB_DIFFERENCE_LOGPROB, (int64_t)step,
            "the log-probability of token %zu differs: the receipt has %s, but it is %s", step,
            sbi_json_show(theirs).text, sbi_json_show(ours).text);
        return false;
    }
    return true;
}

static bool check_ending(sb_verdict *verdict, const json_t *claimed, const json_t *found,
                         const sb_llm_result *replay) {
    const size_t count = json_array_size(json_object_get(claimed, "tokens"));
    const int64_t end = replay->token_count;
    if (replay->finish == SB_LLM_UNFINISHED) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_ENDING, end,
                        "the output is cut short: with its settings, token %" PRId64 " follows",
                        end);
    } else if ((size_t)end < count) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_ENDING, end,
                        "the output runs on: it has %zu tokens, but finishes by %s after %" PRId64,
                        count, show(found, "finish").text, end);
    } else if (!same(claimed, found, "finish")) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_ENDING, -1,
                        "the finish differs: the receipt has %s, but it is %s",
                        show(claimed, "finish").text, show(found, "finish").text);
    } else {
        return true;
    }
    return false;
}

static bool check_output(sb_verdict *verdict, const json_t *claimed, const json_t *found,
                         const sb_llm_result *replay, const int64_t *drawn) {
    for (size_t step = 0; step < (size_t)replay->token_count; step++) {
        if (!check_step(verdict, claimed, found, step, drawn[step])) {
            return false;
        }
    }
    if (!check_ending(verdict, claimed, found, replay) ||
        !check_text(verdict, SB_DIFFERENCE_TEXT, "output's text", claimed, found)) {
        return false;
    }
    if (!same(claimed, found, "hash")) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_TEXT, -1,
                        "the text's hash differs: the receipt has %s, but it is %s",
                        show(claimed, "hash").text, show(found, "hash").text);
        return false;
    }
    return true;
}

sb_status sbi_receipt_compare_text(sb_verdict *verdict, const json_t *root,
                                   const sb_llm_result *replay, const int64_t *drawn) {
    json_t *output;
    SBI_TRY(sbi_receipt_output(&output, replay));
    json_t *prompt = sbi_receipt_prompt(replay);
    const sb_status status = prompt ? SB_OK : SBI_RECEIPT_NO_MEMORY();
    if (prompt && check_prompt(verdict, json_object_get(root, "prompt"), prompt) &&
        check_output(verdict, json_object_get(root, "output"), output, replay, drawn)) {
        verdict->difference = SB_DIFFERENCE_NONE;
    }
    json_decref(prompt);
    json_decref(output);
    return status;
}
