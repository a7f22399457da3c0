/* Saying what differs. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "verify/receipts/receipt.h"

sbi_where sbi_verdict_where(const char *format, ...) {
    char whole[SBI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(whole, sizeof whole, format, arguments);
    va_end(arguments);
    sbi_where where;
    sbi_show_text(where.text, sizeof where.text, whole, strlen(whole));
    return where;
}

void sbi_verdict_set(sb_verdict *verdict, sb_difference difference, int64_t index,
                     const char *format, ...) {
    _Static_assert(sizeof verdict->message >= SBI_MESSAGE_SIZE, "a message must fit");
    char message[SBI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    verdict->difference = difference;
    verdict->index = index;
    sbi_show_text(verdict->message, sizeof verdict->message, message, strlen(message));
}

void sbi_verdict_note(sb_verdict *verdict, const char *joint, const char *words) {
    sbi_verdict_set(verdict, verdict->difference, verdict->index, "%s%s%s", verdict->message, joint,
                    words);
}

sb_status sbi_verdict_clean_error(sb_status status) {
    if (status == SB_OK) {
        return SB_OK;
    }
    char message[SBI_MESSAGE_SIZE];
    sbi_show_text(message, sizeof message, sb_last_error(), strlen(sb_last_error()));
    return SBI_FAIL(status, "%s", message);
}

int64_t sbi_verdict_first_change(const json_t *claimed, const json_t *found) {
    size_t i = 0;
    while (json_equal(json_array_get(claimed, i), json_array_get(found, i))) {
        i++;
    }
    return i == json_array_size(claimed) && i == json_array_size(found) ? -1 : (int64_t)i;
}

static bool is_weights(const char *name) {
    return !strstr(name, ".json");
}

/* Other weights matter more than, say, a config.json with other line ends. */
static const char *worst_unmatched(const json_t *files, const json_t *others, const char *worst) {
    const char *name;
    json_t *digest;
    json_object_foreach((json_t *)files, name, digest) {
        if (!json_equal(digest, json_object_get(others, name)) &&
            (!worst || (is_weights(name) && !is_weights(worst)))) {
            worst = name;
        }
    }
    return worst;
}

static const char *digest_of(const json_t *files, const char *name) {
    const char *digest = json_string_value(json_object_get(files, name));
    return digest ? digest : "no such file";
}

bool sbi_verdict_on_files(sb_verdict *verdict, const json_t *claimed, const json_t *found,
                          const char *model) {
    const char *name = worst_unmatched(claimed, found, worst_unmatched(found, claimed, NULL));
    if (name) {
        sbi_verdict_set(verdict, SB_DIFFERENCE_MODEL, -1,
                        "the model's %s differ: for %.200s the receipt has %s, but %.400s has %s",
                        is_weights(name) ? "weights" : "files", name, digest_of(claimed, name),
                        model, digest_of(found, name));
    }
    return !name;
}
