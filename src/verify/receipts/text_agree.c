/* What is said of a text receipt that holds: also whatever a reader might wrongly take from it. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "formats/decimal.h"
#include "verify/receipts/receipt.h"

/* Only the cache's own entry for that commit vouches for a name, and not for a branch or a tag. */
static bool is_name_checked(const json_t *model, const char *where) {
    const char *name = json_string_value(json_object_get(model, "name"));
    const char *revision = json_string_value(json_object_get(model, "revision"));
    const size_t size = strcspn(where, " @");
    return revision && where[size] == '@' && strcmp(where + size + 1, revision) == 0 &&
           strncmp(name, where, size) == 0 && (!name[size] || strcmp(name, where) == 0);
}

/* Other tokens may spell the same text, or nothing at all, and yet steer the model. */
static sb_status note_prompt(sb_verdict *verdict, const sb_llm_result *replay,
                             const sb_tokenizer *tokenizer) {
    const sb_encode_options options = {sizeof options, .omit_special_tokens = true};
    sb_tokens usual;
    const sb_status status =
        sb_tokenizer_encode(tokenizer, &usual, replay->text, replay->prompt_size, &options);
    if (status == SB_ERROR_MEMORY) {
        return status;
    }
    if (status != SB_OK || usual.count != replay->prompt_token_count ||
        memcmp(usual.ids, replay->prompt_tokens, (size_t)usual.count * sizeof *usual.ids) != 0) {
        sbi_verdict_note(verdict, ". ",
                         "The prompt was given as tokens, and its text would give other ones");
    }
    sb_tokens_free(&usual);
    return SB_OK;
}

/* Such as the end of a turn, after which the words are another speaker's. */
static bool hides_tokens(const sb_llm_result *replay, const sb_tokenizer *tokenizer) {
    for (int64_t i = 0; i < replay->token_count - (replay->finish == SB_LLM_END_TOKEN); i++) {
        if (sb_tokenizer_is_special(tokenizer, replay->tokens[i]) ||
            !sb_tokenizer_id_to_token(tokenizer, replay->tokens[i]).data) {
            return true;
        }
    }
    return false;
}

sb_status sbi_receipt_agree_on_text(sb_verdict *verdict, const json_t *root,
                                    const sb_llm_result *replay, const sb_tokenizer *tokenizer,
                                    const char *where) {
    char temperature[32];
    sbi_decimal_mode caller;
    SBI_TRY(sbi_decimal_enter(&caller));
    sbi_decimal_format(replay->options->temperature, false, temperature);
    sbi_decimal_leave(&caller);
    sbi_verdict_set(verdict, SB_DIFFERENCE_NONE, -1,
                    "%s gives the same logits, tokens and text: %" PRId64 " token%s at temperature "
                    "%s, finished by \"%s\", with the hash %s",
                    where, replay->token_count, replay->token_count == 1 ? "" : "s", temperature,
                    sb_llm_finish_name(replay->finish), replay->output_hash);
    SBI_TRY(replay->prompt_is_text ? SB_OK : note_prompt(verdict, replay, tokenizer));
    if (hides_tokens(replay, tokenizer)) {
        sbi_verdict_note(verdict, ". ", "The output has special tokens that its text leaves out");
    }
    const json_t *model = json_object_get(root, "model");
    if (!is_name_checked(model, where)) {
        sbi_verdict_note(verdict, ". The model's files were checked, but not its name, ",
                         sbi_json_show(json_object_get(model, "name")).text);
    }
    return SB_OK;
}
